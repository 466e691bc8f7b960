import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Well-behaved code, for the tests of cancelling and closing. */
public class Lifecycle {
    static final Semaphore STARTED = new Semaphore(0);
    public static final ReentrantLock LOCK = new ReentrantLock();
    public static final BlockingQueue<String> QUEUE = new LinkedBlockingQueue<>();
    public static volatile int cleanUps, counter;
    /** What ended the latest work. A cancelled call does not say, and so would hide work that had failed by itself. */
    public static volatile String ending;
    static FileChannel store;

    public static void awaitStart() { STARTED.acquireUninterruptibly(); }

    /** Works under a lock until it is stopped. Its clean-up waits too. */
    public static String work(String how, Object argument) throws Exception {
        Process child = how.equals("child") ? new ProcessBuilder((String) argument).start() : null;
        LOCK.lock();
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            STARTED.release();
            switch (how) {
                case "sleep" -> Thread.sleep(Long.MAX_VALUE);
                case "wait" -> { synchronized (QUEUE) { QUEUE.wait(); } }
                case "take" -> QUEUE.take();
                case "poll the flag" -> { while (!Thread.currentThread().isInterrupted()) counter++; }
                case "stdin" -> System.in.read();
                case "accept" -> server.accept();
                case "socket" -> { try (var client = new Socket(server.getInetAddress(), server.getLocalPort())) { client.getInputStream().read(); } }
                case "child" -> child.waitFor();
                case "callback" -> { for (;;) ((Runnable) argument).run(); }
                case "stream" -> ((InputStream) argument).read();
                case "spin" -> { for (;;) counter++; }
                case "file" -> {
                    store = FileChannel.open(Path.of((String) argument), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                    while (!Thread.currentThread().isInterrupted()) counter++;
                    write();
                }
                default -> throw new AssertionError(how);
            }
            ending = "return";
            return "half a result";
        } catch (Exception e) {
            ending = e.getClass().getSimpleName();
            throw e;
        } finally {
            Thread.interrupted();
            Thread.sleep(1);
            cleanUps++;
            LOCK.unlock();
        }
    }

    public static int write() throws IOException { return store.write(ByteBuffer.allocate(1)); }

    public static class Cold {
        static final int ANSWER;
        static {
            try { Thread.sleep(1); } catch (InterruptedException e) { throw new IllegalStateException(e); }
            ANSWER = 42;
        }
        public static int answer() { return ANSWER; }
    }

    public static int initializeOnceInterrupted() {
        STARTED.release();
        while (!Thread.currentThread().isInterrupted()) counter++;
        return Cold.answer();
    }

    /** Adds a hook that needs the lock, and perhaps one that never ends. */
    public static void prepareExit(String temporary, boolean hang) {
        new File(temporary).deleteOnExit();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            LOCK.lock();
            System.out.print("flushed");
            while (hang) LockSupport.park();
        }));
    }

    public static long start(String script) throws IOException {
        return Long.parseLong(new ProcessBuilder("sh", "-c", script).start().inputReader().readLine());
    }

    public static void main(String[] args) {
        new Thread(() -> {
            try { work("sleep", null); } catch (Exception e) { throw new IllegalStateException(e); }
        }).start();
    }
}
