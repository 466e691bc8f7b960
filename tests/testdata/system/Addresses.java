// Network interfaces and the names that need no name server.
import module java.base;

public class Addresses {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        NetworkInterface lo = NetworkInterface.getByInetAddress(loopback);
        for (NetworkInterface n : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            show(n.toString(), () -> Arrays.asList(n.getIndex(), n.isUp(), n.isLoopback(), n.isPointToPoint(), n.supportsMulticast(), n.isVirtual(),
                    n.getMTU(), Arrays.toString(n.getHardwareAddress()), n.getInterfaceAddresses(), n.subInterfaces().toList()));
        }
        show("found again", () -> List.of(lo.equals(NetworkInterface.getByName(lo.getName())), lo.equals(NetworkInterface.getByIndex(lo.getIndex()))));
        show("not found", () -> Arrays.asList(NetworkInterface.getByName("no such"), NetworkInterface.getByIndex(99_999),
                NetworkInterface.getByInetAddress(InetAddress.getByName("127.9.9.9"))));
        show("localhost", () -> InetAddress.getByName("localhost"));
        show("reverse", () -> InetAddress.getByName("127.0.0.1").getHostName());
        show("reachable", () -> List.of(loopback.isReachable(2000), loopback.isReachable(lo, 3, 2000)));
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + Arrays.deepToString(new Object[] {outcome}));
    }
}
