import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** Monitors, locks and atomics, alone and between two threads. */
public class Locks {
    static class Counter {
        private long count;

        synchronized void add(int n) { count += n; }
        synchronized void addTwice(int n) { add(n); add(n); }
        synchronized long get() { return count; }
    }

    static final Counter shared = new Counter();
    static final ThreadLocal<int[]> perThread = ThreadLocal.withInitial(() -> new int[1]);

    static long uncontended() {
        for (int i = 0; i < 200_000; i++) shared.addTwice(i);
        return shared.get();
    }

    static long unshared() {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            Counter counter = new Counter();
            counter.add(i);
            counter.addTwice(1);
            sum += counter.get();
        }
        return sum;
    }

    static long oldClasses() {
        Vector<Integer> vector = new Vector<>();
        StringBuffer buffer = new StringBuffer();
        for (int i = 0; i < 60_000; i++) {
            vector.add(i & 63);
            buffer.append('x').append(vector.get(i / 2));
        }
        return buffer.length();
    }

    static long explicit() {
        ReentrantLock lock = new ReentrantLock();
        AtomicLong total = new AtomicLong();
        Map<Integer, Integer> counts = new ConcurrentHashMap<>();
        for (int i = 0; i < 80_000; i++) {
            lock.lock();
            try {
                total.addAndGet(perThread.get()[0]++ & 1);
            } finally {
                lock.unlock();
            }
            counts.merge(i & 1023, 1, Integer::sum);
        }
        return total.get() + counts.get(5);
    }

    static long contended() throws Exception {
        Counter counter = new Counter();
        Runnable work = () -> {
            for (int i = 0; i < 40_000; i++) counter.add(i);
        };
        Thread other = Thread.ofPlatform().start(work);
        work.run();
        other.join();
        return counter.get();
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int round = 0; round < 130; round++) {
            sum = sum * 31 + uncontended();
            sum = sum * 31 + unshared();
            sum = sum * 31 + oldClasses();
            sum = sum * 31 + explicit();
            sum = sum * 31 + contended();
        }
        System.out.println(sum);
    }
}
