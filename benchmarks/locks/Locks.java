import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

/** Prints the median time, in ns, of one operation on a lock or a queue that several threads compete for. */
public class Locks {
    interface Work { void run(int thread, int count) throws Exception; }

    static long counter;
    static int turn;

    static void measure(String name, int threads, int operations, Work work) throws Exception {
        long[] times = new long[7];
        for (int round = 0; round < times.length; round++) {
            List<Callable<Object>> tasks = new ArrayList<>();
            for (int i = 0; i < threads; i++) {
                int thread = i;
                tasks.add(() -> {
                    work.run(thread, operations / threads);
                    return null;
                });
            }
            long start = System.nanoTime();
            try (var pool = Executors.newFixedThreadPool(threads)) {
                for (var outcome : pool.invokeAll(tasks)) outcome.get();
            }
            times[round] = System.nanoTime() - start;
        }
        Arrays.sort(times);
        System.out.println(name + ", " + threads + " threads\t" + times[times.length / 2] / operations);
    }

    static long stir(long x, int steps) {
        for (int i = 0; i < steps; i++) x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    public static void main(String[] args) throws Exception {
        Object monitor = new Object();
        var lock = new ReentrantLock();
        for (int threads : new int[] {2, 8}) {
            measure("synchronized", threads, 2_000_000, (thread, count) -> {
                for (int i = 0; i < count; i++) synchronized (monitor) { counter++; }
            });
            measure("synchronized, with work", threads, 400_000, (thread, count) -> {
                long x = thread;
                for (int i = 0; i < count; i++) {
                    x = stir(x, 200);
                    synchronized (monitor) { counter = stir(counter + x, 50); }
                }
            });
            measure("ReentrantLock", threads, 2_000_000, (thread, count) -> {
                for (int i = 0; i < count; i++) {
                    lock.lock();
                    try { counter++; } finally { lock.unlock(); }
                }
            });
            measure("wait and notifyAll", threads, 8_000, (thread, count) -> {
                for (int i = 0; i < count; i++) synchronized (monitor) {
                    while (turn != thread) monitor.wait();
                    turn = (turn + 1) % threads;
                    monitor.notifyAll();
                }
            });
            var queue = new ArrayBlockingQueue<Integer>(64);
            measure("ArrayBlockingQueue", threads, 400_000, (thread, count) -> {
                for (int i = 0; i < count; i++) {
                    if (thread % 2 == 0) queue.put(i);
                    else queue.take();
                }
            });
        }
    }
}
