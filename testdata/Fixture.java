import java.io.*;
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** What the tests of package bromo call. */
public class Fixture {
    public static int counter;
    public static final String CONSTANT = "constant";
    public static final Object LOCK = new Object();
    public static final ThreadLocal<String> LOCAL = new ThreadLocal<>();
    public static final Semaphore STARTED = new Semaphore(0);
    public static volatile boolean handlerRan;

    public byte small;
    public double real;
    public String text;
    public long[] numbers;
    private int secret;

    public static boolean id(boolean v) { return v; }
    public static byte id(byte v) { return v; }
    public static char id(char v) { return v; }
    public static short id(short v) { return v; }
    public static int id(int v) { return v; }
    public static long id(long v) { return v; }
    public static float id(float v) { return v; }
    public static double id(double v) { return v; }
    public static Object same(Object v) { return v; }
    public static String className(Object v) { return v.getClass().getTypeName(); }
    public static String mix(byte a, long b, String c, double d) { return a + " " + b + " " + c + " " + d; }

    public static String pick(long v) { return "long"; }
    public static String pick(double v) { return "double"; }
    public static String pick(Integer v) { return "Integer"; }
    public static String pick(Object v) { return "Object"; }
    public static String pick(CharSequence v) { return "CharSequence"; }
    public static String pick(int... v) { return "int..." + v.length; }
    public static String pick(String first, Object... v) { return "String, Object..." + v.length; }
    public static String pick(long a, long b) { return "long, long"; }
    private static String pick(int v) { return "private"; }
    public static String boxed(Number v) { return "Number"; }
    public static String boxed(Object v) { return "Object"; }
    public static String boxed(int... v) { return "int..."; }
    public static String rest(int... v) { return "int..."; }
    public static String rest(long... v) { return "long..."; }
    public static String tie(int a, long b) { return "first"; }
    public static String tie(long a, int b) { return "second"; }
    public static long sum(long[] v) { return Arrays.stream(v).sum(); }
    public static int count(List<?>[] v) { return v.length; }

    /** What javac chooses, in the order of the Go test. */
    public static String[] javacPicks() {
        return new String[] {
            pick(5L), pick(1.5f), pick(true), pick("s"), pick(new int[2]), pick(), pick(1, 2), pick(1, 2, 3), pick("s", 1, "t"),
            pick("s", new Object[3]), boxed(1), boxed('c'), boxed(1, 2), rest((byte) 1, 2), rest(1, 2L), rest(),
        };
    }

    public interface Greeter {
        String name();
        default String greet() { return "hello, " + name(); }
    }
    public static class Base implements Greeter {
        public String name() { return "base"; }
    }
    public static class Derived extends Base {
        public String name() { return "derived"; }
        public String greet() { return "hi"; }
    }
    interface Hidden { int twice(int n); }
    public static int useHidden(Hidden h) { return h.twice(21); }

    public static void fail() { throw new IllegalStateException("outer", new IOException("inner")); }
    public static void failInCircles() {
        Exception a = new Exception("a"), b = new Exception("b", a);
        throw new RuntimeException(a.initCause(b));
    }
    public static int recurse(int n) { return recurse(n + 1) + 1; }
    public static void hoard() {
        for (List<long[]> all = new ArrayList<>(); ; ) all.add(new long[1 << 14]);
    }
    public static byte[] megabyte() { return new byte[1 << 20]; }
    public static WeakReference<Object> weakly(Object o) { return new WeakReference<>(o); }

    public static void stubborn(String how) {
        for (;;) {
            try {
                synchronized (LOCK) {
                    STARTED.release();
                    switch (how) {
                        case "spin" -> { for (;;) counter++; }
                        case "sleep" -> Thread.sleep(Long.MAX_VALUE);
                        case "wait" -> { synchronized (LOCAL) { LOCAL.wait(); } }
                        case "park" -> new CountDownLatch(1).await();
                        case "stdin" -> System.in.read();
                        case "accept" -> new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).accept();
                        default -> throw new AssertionError(how);
                    }
                }
            } catch (Throwable swallowed) {
                handlerRan = true;
            }
        }
    }
    public static void readFrom(InputStream in) throws IOException { STARTED.release(); in.read(); }
    public static void awaitStart() { STARTED.acquireUninterruptibly(); }
    public static boolean lockIsFree() { synchronized (LOCK) { return true; } }
    public static boolean holdsLock() { return Thread.holdsLock(LOCK); }
    public static void locked(Runnable r) {
        synchronized (LOCK) { try { r.run(); } catch (Throwable t) { handlerRan = true; } }
    }
    public static boolean onThread(Runnable r) throws InterruptedException {
        Thread t = new Thread(() -> locked(r));
        t.start();
        t.join();
        return t.isAlive();
    }
    public static class Slow {
        static native void pause();
        static { pause(); }
        public static void spin() { for (;;) counter++; }
        public static int answer() { return 42; }
    }

    public static class Endless {
        static { stubborn("sleep"); }
        public static void touch() {}
    }

    public static void remember(String s) { LOCAL.set(s); }
    public static String recall() { return LOCAL.get(); }
    public static void spoilThread() {
        Thread.currentThread().interrupt();
        Thread.currentThread().setContextClassLoader(null);
    }
    public static boolean threadIsSound() {
        return !Thread.interrupted() && Thread.currentThread().getContextClassLoader() == Fixture.class.getClassLoader();
    }

    public static native long wide(int a, long b, double c, String d, byte[] e);
    public native String describe(boolean loud);
    public static native int down(int n);
    public static int up(int n) {
        int[] kept = {n};
        if (n % 50 == 0) System.gc();
        return n == 0 ? 0 : down(n - 1) + kept[0];
    }
    public static String attempt(Callable<?> c) {
        try {
            return "returned " + c.call();
        } catch (Exception e) {
            return e.getClass().getName() + ": " + e.getMessage().lines().findFirst().orElse("");
        }
    }
    public static String overloaded(Runnable r) { return "Runnable"; }
    public static String overloaded(Supplier<?> s) { return "Supplier"; }
    public static String overloaded(IntBinaryOperator f) { return "operator " + f.applyAsInt(5, 8); }
    public static long copy(InputStream in, OutputStream out) throws IOException {
        try (out) {
            out.write(in.read());
            return 1 + in.transferTo(out);
        }
    }
    public static String resource(String name) throws IOException {
        return new String(Fixture.class.getResourceAsStream(name).readAllBytes());
    }

    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        System.out.println(main.getName() + " " + String.join(",", args));
        switch (args[0]) {
            case "exit" -> System.exit(3);
            case "throw" -> fail();
            case "linger" -> new Thread(() -> stubborn("spin")).start();
            default -> new Thread(() -> {
                try { main.join(); } catch (InterruptedException e) { throw new AssertionError(e); }
                System.out.println("after main");
            }).start();
        }
    }
    public static class Compact {
        void main() { System.out.print("compact \uD83C\uDF0B"); }
    }
}
