import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** What the tests of the diagnostics look at. They find its lines by their comments. */
public class Diagnosed {
    static long mix(long x) { return x * 6364136223846793005L + 1442695040888963407L; }

    static long hot(long x) {
        for (long i = 0; i < 2_000_000; i++) x = mix(x) ^ (x >>> 17); // hot loop
        return x;
    }

    static long cool(long x) {
        for (long i = 0; i < 100_000; i++) x = mix(x);
        return x;
    }

    public static long spin() { return hot(1) + cool(2); }

    static Object sink;

    static void large() { sink = new byte[1008]; } // 1 KiB

    static void small() { sink = new long[2]; } // 32 bytes

    /** Allocates 3 KiB in large and 1 KiB in small in each round. */
    public static void allocate(int rounds) {
        for (int i = 0; i < rounds; i++) {
            for (int j = 0; j < 3; j++) large();
            for (int j = 0; j < 32; j++) small();
        }
    }

    /** Counts the allocations for which the thread's own count of bytes rises by less than their size. */
    public static int miscounted() {
        var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        int wrong = 0;
        for (int i = 0; i < 20_000; i++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            large();
            if (threads.getCurrentThreadAllocatedBytes() - before < 1024) wrong++;
        }
        return wrong;
    }

    static class Base { long serial; }

    static class Item extends Base {
        String name;
        double weight;
        char letter;
        Item previous;
    }

    static List<Item> items = new ArrayList<>();
    static int[] numbers;
    static Object[] many;

    public static void fill(int count) {
        for (int i = 0; i < 2 * count; i++) {
            var item = new Item();
            item.serial = (1L << 40) + i;
            item.name = "item " + i;
            item.weight = i / 4.0;
            item.letter = '\u03bb';
            item.previous = items.isEmpty() ? null : items.getLast();
            if (i < count) items.add(item); // the rest is garbage
        }
        numbers = new int[1_000_000];
        java.util.Arrays.setAll(numbers, i -> 3 * i);
        many = new Object[500_000];
        many[many.length - 1] = items.getFirst();
    }

    static class Held {}

    static class Local {}

    public static Object held() { return new Held(); }

    public static void keepLocal() {
        var ready = new CountDownLatch(1);
        start("keeper", () -> {
            var local = new Local();
            ready.countDown();
            while (!Thread.interrupted()) java.util.concurrent.locks.LockSupport.park();
            sink = local;
        });
        await(ready);
    }

    static Thread start(String name, Runnable body) { return Thread.ofPlatform().name(name).daemon().start(body); }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void deadlock(boolean isVirtual) {
        var monitor = new StringBuilder();
        var lock = new ReentrantLock();
        var both = new CountDownLatch(2);
        start("one\n\"1\"", () -> {
            synchronized (monitor) {
                both.countDown();
                await(both);
                lock.lock();
            }
        });
        Thread two = (isVirtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).name("two").start(() -> {
            lock.lock();
            both.countDown();
            await(both);
            synchronized (monitor) { sink = lock; } // blocks
        });
        var beans = java.lang.management.ManagementFactory.getThreadMXBean();
        while (!lock.hasQueuedThreads() || two.getState() != Thread.State.BLOCKED
            || java.util.Arrays.stream(beans.dumpAllThreads(false, false)).noneMatch(t -> "two".equals(t.getLockOwnerName()))) {
            Thread.yield();
        }
    }
}
