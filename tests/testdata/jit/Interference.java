// flags: -Xmx48m -Xss512k
// stress: 50000
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** What other threads and the limits of memory do to compiled code while it runs. */
public class Interference {
    static void inThreads(int count, IntConsumer body, Runnable meanwhile) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int id = i;
            threads.add(Thread.ofPlatform().start(() -> body.accept(id)));
        }
        meanwhile.run();
        for (Thread t : threads) {
            t.join();
        }
    }

    static class Shape {
        int sides() {
            return 0;
        }
    }

    static class Late extends Shape {
        static Shape make() {
            return new Late();
        }

        int sides() {
            return 3;
        }
    }

    static volatile Shape shape = new Shape();

    record Pair(long count, double twice) {}

    /** Spins on a method that has no override until it gets one, holding a lock and values of every kind. */
    static boolean spin(CountDownLatch hot) {
        Object lock = new Object();
        long count = 0;
        synchronized (lock) {
            while (true) {
                Pair pair = new Pair(++count, 2.0 * count);
                if (count == 100_000) {
                    hot.countDown();
                }
                if (shape.sides() == 3) {
                    return pair.count() == count && pair.twice() == 2.0 * count && Thread.holdsLock(lock);
                }
            }
        }
    }

    static void overriddenMeanwhile() throws InterruptedException {
        boolean[] intact = new boolean[3];
        CountDownLatch hot = new CountDownLatch(intact.length);
        inThreads(intact.length, id -> intact[id] = spin(hot), () -> {
            await(hot);
            System.gc();
            shape = Late.make();
        });
        System.out.println("overridden " + Arrays.toString(intact));
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static final RuntimeException REFUSED = new RuntimeException();
    static long total;
    static Object[] chain;

    static synchronized void add(int n) {
        synchronized (REFUSED) {
            total += n;
            chain = new Object[] {n, n % 64 == 0 ? null : chain};
            if (n % 100 == 0) {
                throw REFUSED;
            }
        }
    }

    static void contended() throws InterruptedException {
        long[] sums = new long[4];
        inThreads(sums.length, id -> {
            for (int n = 0; n < 40_000; n++) {
                int[] mine = {n, id};
                try {
                    add(n);
                } catch (RuntimeException e) {
                    sums[id]++;
                }
                sums[id] += mine[0] * mine[1];
            }
        }, System::gc);
        System.out.println("contended " + total + " " + Arrays.toString(sums));
    }

    static final CountDownLatch initializing = new CountDownLatch(1);

    static class Slow {
        static int value = 1;

        static {
            for (int i = 0; i < 30_000; i++) {
                readSlow();
            }
            initializing.countDown();
            for (int i = 0; i < 300_000; i++) {
                readSlow();
            }
            value = 2;
        }
    }

    static int readSlow() {
        return Slow.value;
    }

    /** Code that got hot inside an initializer still makes other threads wait for it. */
    static void hotInInitializer() throws InterruptedException {
        inThreads(1, id -> {
            await(initializing);
            System.out.println("initialized " + readSlow());
        }, Interference::readSlow);
    }

    static boolean exhaust(List<long[]> hoard, int size) {
        Pair pair = new Pair(size, 0.5);
        try {
            hoard.add(new long[size]);
            return true;
        } catch (OutOfMemoryError e) {
            hoard.clear();
            return pair.count() != size;
        }
    }

    static void outOfMemory() {
        List<long[]> hoard = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            exhaust(hoard, 1);
        }
        while (exhaust(hoard, 1_200_000)) {}
        System.out.println("exhausted " + hoard.size());
    }

    static int entered, left;

    static long descend(long a, double b, Object lock) {
        entered++;
        try {
            synchronized (lock) {
                return descend(a + 1, b + 2, lock);
            }
        } finally {
            left += 2 * a == b ? 1 : 0;
        }
    }

    static void overflow() {
        Object lock = new Object();
        for (int round = 0; round < 6; round++) {
            try {
                descend(0, 0, lock);
            } catch (StackOverflowError e) {
                System.out.print(Thread.holdsLock(lock) + " ");
            }
        }
        System.out.println("overflowed " + (entered == left));
    }

    static double many(int a, long b, float c, double d, String e, int f, long g, float h, double i, String j, int k, long l,
            float m, double n, String o, int p, long q, float r, double s, String t, int u, long v, float w, double x, String y,
            int z, long aa, float bb, double cc, String dd, int ee, long ff, float gg, double hh) {
        return a - b + c - d + e.length() - f + g - h + i - j.length() + k - l + m - n + o.length() - p + q - r + s - t.length()
            + u - v + w - x + y.length() - z + aa - bb + cc - dd.length() + ee - ff + gg - hh;
    }

    /** More arguments than compiled code passes. */
    static void manyArguments() {
        double sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += many(i, 2, 3, 4, "a", 5, 6L * i, 7, 8, "bb", 9, 10, i / 2f, 12, "c", 13, 14, 15, i / 4.0, "d", 17, 18, 19, 20, "e",
                21, 22, 23, 24, "ff", -i, 26, 27, 28.0 * i);
        }
        System.out.println("arguments " + sum);
    }

    public static void main(String[] args) throws InterruptedException {
        overriddenMeanwhile();
        contended();
        hotInInitializer();
        outOfMemory();
        overflow();
        manyArguments();
    }
}
