// Blocked calls end when their channel is closed or their thread is interrupted, on platform and virtual threads.
import module java.base;

public class Wakeups {
    interface Blocking<C> { Object on(C channel) throws Exception; }

    static <C extends Closeable> void disturb(String label, Callable<C> open, Blocking<C> call) throws Exception {
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            for (boolean interrupt : List.of(false, true)) {
                try (C channel = open.call()) {
                    var task = new FutureTask<>(() -> {
                        try {
                            return call.on(channel);
                        } catch (ClosedChannelException | ClosedSelectorException e) { // which one depends on timing
                            return "closed";
                        }
                    });
                    Thread thread = builder.start(task);
                    Thread.sleep(20);
                    if (interrupt) thread.interrupt(); else channel.close();
                    show(label + (interrupt ? ", interrupted" : ", closed"), task::get);
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        var any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        var listener = ServerSocketChannel.open().bind(any, 50);
        Callable<SocketChannel> connect = () -> SocketChannel.open(listener.getLocalAddress());
        disturb("accept", () -> ServerSocketChannel.open().bind(any), ServerSocketChannel::accept);
        disturb("read", connect, c -> c.read(ByteBuffer.allocate(1)));
        disturb("write", connect, c -> { while (true) c.write(ByteBuffer.allocate(1 << 16)); });
        disturb("receive", () -> DatagramChannel.open().bind(any), c -> c.receive(ByteBuffer.allocate(1)));
        var pipes = new ArrayList<Pipe>();
        disturb("pipe", () -> { pipes.add(Pipe.open()); return pipes.getLast().source(); }, c -> c.read(ByteBuffer.allocate(1)));

        try (var server = AsynchronousServerSocketChannel.open().bind(any); var client = AsynchronousSocketChannel.open()) {
            var accepted = server.accept();
            client.connect(server.getLocalAddress()).get();
            var reading = accepted.get().read(ByteBuffer.allocate(9));
            show("asynchronous", () -> List.of(client.write(ByteBuffer.allocate(4)).get(), reading.get()));
            var abandoned = client.read(ByteBuffer.allocate(1));
            client.close();
            show("closed while reading", abandoned::get);
        }
        try (var unused = SocketChannel.open().bind(any); var client = AsynchronousSocketChannel.open()) {
            show("refused", () -> client.connect(unused.getLocalAddress()).get());
        }

        try (var server = new ServerSocket(0, 100, any.getAddress()); var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var answers = new ArrayList<Future<Integer>>();
            for (int i = 0; i < 40; i++) {
                int question = i;
                threads.submit(() -> {
                    try (var peer = server.accept()) {
                        peer.getOutputStream().write(2 * peer.getInputStream().read());
                    }
                    return null;
                });
                answers.add(threads.submit(() -> {
                    try (var socket = new Socket(any.getAddress(), server.getLocalPort())) {
                        socket.getOutputStream().write(question);
                        return socket.getInputStream().read();
                    }
                }));
            }
            int sum = 0;
            for (var answer : answers) sum += answer.get();
            System.out.println("virtual threads: " + sum);
        }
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
