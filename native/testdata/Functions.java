// Goes through JNI's tables with functions.c, and prints what it observes.
import java.io.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

public class Functions {
    interface Shape { default String name() { return "shape"; } }

    static abstract class Base implements Shape {
        long hidden = 1;
        String who() { return "base"; }
        abstract void missing();
    }

    static class Every extends Base {
        static boolean sz; static byte sb = -2; static char sc = 0xfffe; static short ss = -3; static int si = 4;
        static long sj = 1L << 40; static float sf = 1.5f; static double sd = 2.5; static Object sl = "static";
        static long hidden = 2;
        boolean z; byte b = -2; char c = 0xfffe; short s = -3; int i = 4; long j = 1L << 40; float f = 1.5f; double d = 2.5; Object l = "instance";

        Every() {}
        Every(int i, double d) { this.i = i; this.d = d; }
        String who() { return "every"; }
        void missing() {}
        boolean echo(boolean v) { return v; } byte echo(byte v) { return v; } char echo(char v) { return v; } short echo(short v) { return v; }
        int echo(int v) { return v; } long echo(long v) { return v; } float echo(float v) { return v; } double echo(double v) { return v; }

        public String toString() { return List.of(z, b, (int) c, s, i, j, f, d, l, sz, sb, (int) sc, ss, si, sj, sf, sd, sl).toString(); }
    }

    static String many(int a, float b, long c, double d, Object e, byte f, char g, short h, boolean i,
            double j, double k, double l, double m, double n, double o, float p, double q, long r) {
        return Arrays.asList(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r).toString();
    }

    static native String spread(int a, float b, long c, double d, Object e, byte f, char g, short h, boolean i,
            double j, double k, double l, double m, double n, double o, float p, double q, long r);
    static native boolean dirtyBoolean(int bits);
    static native byte dirtyByte(int bits);
    static native char dirtyChar(int bits);
    static native short dirtyShort(int bits);
    native int over_loaded(int[] values);
    native int over_loaded(String text);
    static native int größe();
    static native void unbound();
    static native int registered();
    static native void register(int which);

    static native void fields(Every e);
    static native String calls(Every e);
    static native Object[] arrays();
    static native void region(int[] array, int start, int count, boolean set);
    static native String strings(String text);
    static native void fail(int which);
    static native Class<?> find(String name);
    static native Class<?> define(ClassLoader loader, byte[] data);
    static native Object reflect(Object member);
    static native String classes(Thread thread);
    static native String locals();
    static native void keep(Object strong, Object weak);
    static native String kept();
    static native long critical(byte[] from, byte[] to, boolean allocate);
    static native ByteBuffer buffer(ByteBuffer direct);
    static native int enter(Object lock);
    static native int exit(Object lock);
    static native int descend(int depth);
    static native void run(Runnable task);
    static native void await(int descriptor);
    static native int[] pipe();
    static native int readByte(int descriptor);
    static native String attach(ThreadGroup group, Runnable task, int how);
    static native int count();
    static native int createdVMs();
    static synchronized native boolean isLocked();
    static native double half(double n);
    static native float halfOfFloat(float n);
    static native Object same(Object o);
    synchronized native long increment(long n);

    static boolean misuse;
    long increments;

    static int climb(int depth) {
        if (depth % 50 == 0) System.gc();
        return depth == 0 ? 0 : 1 + descend(depth - 1);
    }

    static void show(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Throwable e) {
            System.out.println(what + " threw " + e);
        }
    }

    static void attempt(String what, Runnable action) { show(what, Executors.callable(action, "done")); }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        misuse = args.length == 1;
        binding();
        members();
        often();
        data();
        references();
        monitors();
        threads();
    }

    static void binding() {
        for (int i = 0; i < 3; i++) System.out.println(spread(-1, 2.5f, -3L << 35, 4.5, i == 0 ? null : "e", (byte) -6, 'g', (short) -8, true, 1, 2, 3, 4, 5, 6, 7.5f, 8, -9));
        System.out.println(List.of(dirtyBoolean(0x100), dirtyBoolean(2), dirtyByte(0x1ff), (int) dirtyChar(-1), dirtyShort(0x18000)));
        System.out.println(new Functions().over_loaded(new int[3]) + " " + new Functions().over_loaded("four") + " " + größe() + " " + createdVMs());
        attempt("unbound", Functions::unbound);
        for (int which = 0; which < 5; which++) {
            int w = which;
            attempt("register " + w, () -> register(w));
            show("registered", Functions::registered);
        }
    }

    static void members() throws Exception {
        var every = new Every();
        fields(every);
        System.out.println(every + " " + ((Base) every).hidden + " " + Every.hidden);
        System.out.println(calls(every));
        for (int which = 0; which < 12; which++) {
            int w = which;
            attempt("fail " + w, () -> fail(w));
        }
        for (String name : List.of("java/lang/String", "java.lang.String", "[[I", "[Ljava/util/Map$Entry;", "[", "[V", "", "Functions$Base", "no/Such"))
            show("find " + name, () -> find(name));
        byte[] data = Functions.class.getResourceAsStream("Functions$Shape.class").readAllBytes();
        var loader = new ClassLoader(null) {};
        show("define", () -> define(loader, data).getClassLoader() == loader);
        show("define half", () -> define(loader, Arrays.copyOf(data, 20)));
        for (Object member : List.of(Every.class.getDeclaredField("sj"), Base.class.getDeclaredMethod("who"), Every.class.getDeclaredConstructor()))
            System.out.println(reflect(member).equals(member));
        System.out.println(classes(Thread.currentThread()) + "; " + classes(Thread.ofVirtual().unstarted(() -> {})));
    }

    /** A thread that calls C often does so with no help from Go, so all kinds of call come again, among collections. */
    static void often() throws Exception {
        var shared = new Functions();
        var sums = new ConcurrentLinkedQueue<Long>();
        Runnable work = () -> {
            long sum = 0;
            for (int i = 0; i < 3000; i++) {
                for (int n = 0; n < 4; n++) sum += dirtyByte(i + n) + dirtyChar(-i) + dirtyShort(i << 6) + (dirtyBoolean(i << 7) ? 1 : 0);
                sum += (long) (half(i) + halfOfFloat(i)) + shared.increment(i) + (isLocked() ? 1 : 0);
                Object fresh = i % 3 == 0 ? null : new int[i % 100];
                sum += same(fresh) == fresh ? 0 : 1 << 20;
                if (i % 50 == 0) run(() -> { for (int n = 0; n < 40; n++) same(same(shared)); });
                if (i % 10 == 0) sum += Arrays.deepToString(arrays()).hashCode();
                if (i % 500 == 0) sum += locals().length();
                try {
                    if (i % 20 == 0) shared.increment(-1);
                } catch (IllegalStateException e) {
                    sum += Thread.holdsLock(shared) ? 1 << 20 : e.getStackTrace()[0].getMethodName().length();
                }
            }
            sums.add(sum);
        };
        for (Thread t : List.of(Thread.ofPlatform().start(work), Thread.ofPlatform().start(work), Thread.ofVirtual().start(work))) t.join();
        System.out.println("often " + sums + " " + shared.increments);
    }

    static void data() throws Exception {
        System.out.println(Arrays.deepToString(arrays()));
        for (int[] part : new int[][] {{0, 4}, {4, 0}, {3, 2}, {-1, 1}, {1, -1}, {1, Integer.MAX_VALUE}, {5, 0}}) {
            int[] array = new int[4];
            attempt("get " + Arrays.toString(part), () -> region(array, part[0], part[1], false));
            attempt("set " + Arrays.toString(part), () -> region(array, part[0], part[1], true));
            System.out.println(Arrays.toString(array));
        }
        for (String text : List.of("ab", "a\0b", "gr\u00fcn", "\u20ac\ud83c\udf0b\ud800")) System.out.println(strings(text));

        var collector = new Thread(() -> {
            for (int i = 0; i < 10; i++) System.gc();
        });
        collector.start();
        long wrong = 0;
        for (int round = 0; round < 2000; round++) {
            byte[] from = new byte[3000], to = new byte[3000];
            Arrays.fill(from, (byte) round);
            wrong += critical(from, to, misuse && round % 4 == 0) + (Arrays.equals(from, to) ? 0 : 1);
        }
        collector.join();
        System.out.println("critical " + wrong);

        ByteBuffer direct = ByteBuffer.allocateDirect(16), half = buffer(direct.slice(4, 8));
        half.put(1, (byte) 9);
        System.out.println(half.capacity() + " " + direct.get(5) + " " + buffer(ByteBuffer.allocate(4)));

        int[] ends = pipe();
        Field number = FileDescriptor.class.getDeclaredField("fd");
        number.setAccessible(true);
        var ofC = new FileDescriptor();
        number.setInt(ofC, ends[1]);
        try (var out = new FileOutputStream(ofC)) { out.write(42); }
        Path file = Files.write(Files.createTempFile("functions", ""), new byte[] {43});
        try (var in = new FileInputStream(file.toFile())) {
            System.out.println("descriptors " + readByte(ends[0]) + " " + readByte(ends[0]) + " " + readByte(number.getInt(in.getFD())));
        }
        Files.delete(file);

        int[] gate = pipe();
        var waiter = new Thread(() -> await(gate[0]));
        waiter.start();
        while (Arrays.stream(waiter.getStackTrace()).noneMatch(frame -> frame.getMethodName().equals("await"))) Thread.sleep(1);
        System.gc();
        System.out.println("collected while a thread is " + waiter.getState() + " in C");
        number.setInt(ofC = new FileDescriptor(), gate[1]);
        new FileOutputStream(ofC).close();
        waiter.join();
    }

    static void references() throws Exception {
        System.out.println(locals());
        Object strong = new StringBuilder("strong"), weak = new StringBuilder("weak");
        var watch = new WeakReference<>(strong);
        keep(strong, weak);
        strong = weak = null;
        System.gc();
        System.out.println(kept());
        System.gc();
        System.out.println("released " + (watch.get() == null));
        System.out.println("depth " + descend(200));
        try {
            descend(-1);
        } catch (StackOverflowError e) {
            System.out.println("overflowed through C");
        }
    }

    static boolean isFree(Object lock) throws Exception {
        var other = new Thread(() -> { synchronized (lock) {} });
        other.start();
        while (other.isAlive() && other.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        return !other.isAlive();
    }

    static void monitors() throws Exception {
        Object first = new Object(), second = new Object();
        for (int i = 0; i < 100; i++) {
            synchronized (second) { enter(first); }
            synchronized (second) { exit(first); }
        }
        synchronized (second) { enter(first); }
        System.gc();
        synchronized (first) { first.wait(1); }
        System.out.println("held " + Thread.holdsLock(first) + " " + Thread.holdsLock(second) + " " + isFree(first));
        System.out.println("exit " + exit(first) + " " + Thread.holdsLock(first) + " " + isLocked());
        show("exit again", () -> { try { return exit(first); } catch (IllegalMonitorStateException e) { return "refused"; } });
    }

    static void threads() throws Exception {
        var group = new ThreadGroup("given");
        Thread[] last = {null};
        Runnable report = () -> {
            Thread t = last[0] = Thread.currentThread();
            System.out.println(t.getName().replaceAll("\\d+", "N") + " " + t.getThreadGroup().getName() + " " + t.isDaemon() + " " + t.getContextClassLoader());
            t.setUncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e));
            System.out.println("count " + count());
            if (t.isDaemon()) throw new IllegalStateException("left pending");
        };
        for (int how = 0; how < 2; how++) System.out.println(attach(group, report, how) + " " + last[0].getState());

        var counts = new ConcurrentLinkedQueue<Integer>();
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < 4; i++) {
            threads.add(Thread.ofPlatform().start(() -> {
                int first = count();
                for (int n = 0; n < 20; n++) {
                    java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
                    count();
                }
                counts.add(count() - first);
            }));
        }
        for (int i = 0; i < 4; i++) {
            threads.add(Thread.ofVirtual().start(() -> run(() -> {
                int first = count();
                for (int n = 0; n < 20; n++) {
                    Thread.yield();
                    java.util.concurrent.locks.LockSupport.parkNanos(100_000);
                    count();
                }
                counts.add(count() - first);
            })));
        }
        for (Thread t : threads) t.join();
        System.out.println("each thread keeps C's variables " + counts);
    }
}
