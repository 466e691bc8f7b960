// Selectors and asynchronous channels on loopback, which Bromo provides itself on Windows.
import module java.base;

public class WindowsSockets {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public static void main(String[] args) throws Exception {
        selecting();
        asynchronous();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor(); var server = new ServerSocket(0, 50, ANY_PORT.getAddress())) {
            List<Future<Integer>> answers = IntStream.range(0, 20).mapToObj(_ -> threads.submit(() -> {
                try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) { return client.getInputStream().readAllBytes().length; }
            })).toList();
            for (int i = 0; i < answers.size(); i++) {
                try (Socket peer = server.accept()) { peer.getOutputStream().write(new byte[300_000]); }
            }
            int total = 0;
            for (Future<Integer> answer : answers) total += answer.get();
            System.out.println("virtual threads: " + total);
        }
    }

    static void selecting() throws Exception {
        SocketAddress address;
        try (Selector selector = Selector.open(); var server = ServerSocketChannel.open().bind(ANY_PORT); var client = SocketChannel.open()) {
            address = server.getLocalAddress();
            show("port taken", () -> ServerSocketChannel.open().bind(address));
            SelectionKey listening = server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            show("idle", () -> selector.select(20));
            show("woken", () -> selector.wakeup().select());
            client.connect(address);
            show("acceptable, and again", () -> List.of(ready(selector), ready(selector)));
            SocketChannel peer = server.accept();
            listening.cancel();
            SelectionKey key = peer.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            client.write(ByteBuffer.allocate(3));
            show("readable", () -> List.of(ready(selector), peer.read(ByteBuffer.allocate(9)), selector.selectNow()));
            key.interestOps(SelectionKey.OP_WRITE);
            show("writable", () -> ready(selector));
            key.interestOps(SelectionKey.OP_READ);
            client.shutdownOutput();
            show("ended", () -> List.of(ready(selector), peer.read(ByteBuffer.allocate(9))));
            peer.close();
        }
        show("refused", () -> SocketChannel.open(address));
        try (Selector selector = Selector.open(); var late = SocketChannel.open()) {
            late.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT);
            show("refused later", () -> late.connect(address) || ready(selector) != 0 && late.finishConnect());
        }
    }

    static int ready(Selector selector) throws IOException {
        int[] operations = {0};
        while (selector.select(key -> operations[0] = key.readyOps()) == 0) {}
        return operations[0];
    }

    static void asynchronous() throws Exception {
        var server = AsynchronousServerSocketChannel.open().bind(ANY_PORT);
        Future<AsynchronousSocketChannel> accepted = server.accept();
        try (var client = AsynchronousSocketChannel.open()) {
            client.connect(server.getLocalAddress()).get();
            AsynchronousSocketChannel peer = accepted.get();
            show("connected", () -> peer.getRemoteAddress().equals(client.getLocalAddress()));
            Future<Integer> read = peer.read(ByteBuffer.allocate(9));
            show("passed", () -> List.of(client.write(ByteBuffer.allocate(4)).get(), read.get()));
            Future<Integer> cut = client.read(ByteBuffer.allocate(9));
            client.shutdownOutput();
            show("ended", () -> peer.read(ByteBuffer.allocate(9)).get());
            client.close();
            show("closed under a read", cut::get);
            peer.close();
        }
        Future<?> never = server.accept();
        server.close();
        show("closed under an accept", never::get);
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + outcome);
    }
}
