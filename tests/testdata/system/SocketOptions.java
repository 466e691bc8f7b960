// Options of TCP, UDP and Unix sockets, and failures to bind and connect.
import module java.base;
import jdk.net.ExtendedSocketOptions;
import static java.net.StandardSocketOptions.*;

public class SocketOptions {
    static <T> void roundTrip(NetworkChannel channel, SocketOption<T> option, T value) {
        show(option + " from " + value, () -> List.of(channel.getOption(option), channel.setOption(option, value).getOption(option)));
    }

    public static void main(String[] args) throws Exception {
        var any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (var server = ServerSocketChannel.open(); var client = SocketChannel.open()) {
            show("supported", () -> client.supportedOptions().stream().map(SocketOption::name).sorted().toList());
            roundTrip(server, SO_REUSEADDR, false);
            roundTrip(server, SO_REUSEPORT, true);
            roundTrip(client, SO_RCVBUF, 50_000);
            roundTrip(client, SO_RCVBUF, 1);
            roundTrip(client, SO_SNDBUF, 50_000);
            roundTrip(client, SO_LINGER, 3);
            roundTrip(client, SO_LINGER, -1);
            roundTrip(client, IP_TOS, 0x10);
            roundTrip(client, ExtendedSocketOptions.TCP_KEEPIDLE, 11);
            roundTrip(client, ExtendedSocketOptions.TCP_KEEPINTERVAL, 12);
            roundTrip(client, ExtendedSocketOptions.TCP_KEEPCOUNT, 13);
            roundTrip(client, ExtendedSocketOptions.TCP_KEEPCOUNT, -1);
            roundTrip(client, ExtendedSocketOptions.TCP_QUICKACK, false);
            show("queue", () -> client.getOption(ExtendedSocketOptions.SO_INCOMING_NAPI_ID));
            show("wildcard", () -> ((InetSocketAddress) client.bind(null).getLocalAddress()).getAddress());
            client.connect(server.bind(any).getLocalAddress());
            try (var peer = server.accept().socket()) {
                peer.setOOBInline(true);
                client.socket().sendUrgentData(77);
                client.write(ByteBuffer.allocate(5));
                show("urgent data", () -> peer.getInputStream().readNBytes(2));
                show("available", () -> peer.getInputStream().available());
            }
        }
        for (var family : List.of(StandardProtocolFamily.INET, StandardProtocolFamily.INET6)) {
            try (var channel = DatagramChannel.open(family)) {
                roundTrip(channel, IP_MULTICAST_TTL, 9);
                roundTrip(channel, IP_MULTICAST_LOOP, false);
                roundTrip(channel, SO_BROADCAST, true);
                roundTrip(channel, ExtendedSocketOptions.IP_DONTFRAGMENT, true);
                var loopback = NetworkInterface.getByInetAddress(any.getAddress());
                show("multicast interface", () -> channel.setOption(IP_MULTICAST_IF, loopback).getOption(IP_MULTICAST_IF));
                show("membership", () -> {
                    var group = InetAddress.getByName("239.1.2.3");
                    var key = channel.join(group, loopback).block(any.getAddress()).unblock(any.getAddress());
                    key.drop();
                    return List.of(key.isValid(), channel.join(group, loopback, any.getAddress()).sourceAddress());
                });
            } catch (UnsupportedOperationException noIPv6) {
                System.out.println(noIPv6);
            }
        }
        try (var a = DatagramChannel.open().bind(any); var b = DatagramChannel.open().bind(any)) {
            show("empty datagram", () -> List.of(a.send(ByteBuffer.allocate(0), b.getLocalAddress()), b.receive(ByteBuffer.allocate(1)).equals(a.getLocalAddress())));
            show("too large", () -> b.send(ByteBuffer.allocate(70_000), a.getLocalAddress()));
            a.connect(b.getLocalAddress());
            b.close();
            a.write(ByteBuffer.allocate(1));
            show("nobody listens", () -> a.read(ByteBuffer.allocate(1)));
            show("disconnected", () -> a.disconnect().isConnected());
        }
        var path = UnixDomainSocketAddress.of("socket");
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(path); var client = SocketChannel.open(path)) {
            show("names", () -> List.of(server.getLocalAddress(), client.getLocalAddress(), server.accept().getRemoteAddress()));
            show("peer", () -> client.getOption(ExtendedSocketOptions.SO_PEERCRED));
        }
        show("stale socket file", () -> SocketChannel.open(path));
        show("long path", () -> SocketChannel.open(UnixDomainSocketAddress.of("p".repeat(200))));
        show("inherited", System::inheritedChannel);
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
