// jdk: 25
// With thousands of threads, those that wait give up their goroutines and stacks, and come back on others.
// stress: 20000
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class Crowds {
    static final int THREADS = 3000;
    static final LongAdder sum = new LongAdder();

    interface Wait { void run() throws InterruptedException; }

    /** Waits under frames that hold references, wide values, a monitor and a handler. */
    static long descend(int depth, double weight, Wait wait) throws InterruptedException {
        int[] mine = {depth};
        synchronized (mine) {
            try {
                if (depth == 0) wait.run();
                long below = depth == 0 ? 0 : descend(depth - 1, weight * 2, wait);
                return below + mine[0] + (long) weight % 7 + (Thread.holdsLock(mine) ? 1 : 1000);
            } finally {
                sum.increment();
            }
        }
    }

    static int overflow(int n) { return overflow(n + 1) + 1; }

    static List<Thread> start(Wait wait) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int depth = i == THREADS - 1 ? 600 : i % 9;
            threads.add(Thread.ofVirtual().uncaughtExceptionHandler((t, e) -> {
                LockSupport.parkNanos(1000);
                sum.add(e.getStackTrace().length > 0 ? 5 : 0);
            }).start(() -> {
                try {
                    sum.add(descend(depth, 1.5, wait));
                } catch (InterruptedException e) {
                    sum.add(3);
                }
            }));
        }
        return threads;
    }

    static void awaitAll(List<Thread> threads, Thread.State state) {
        for (Thread t : threads) while (t.getState() != state) Thread.yield();
        System.gc();
    }

    static void finish(String label, List<Thread> threads) throws InterruptedException {
        for (Thread t : threads) t.join();
        System.out.println(label + " " + sum.sumThenReset());
    }

    public static void main(String[] args) throws Exception {
        var gate = new CountDownLatch(1);
        var threads = start(gate::await);
        awaitAll(threads, Thread.State.WAITING);
        System.out.println(Arrays.stream(threads.get(2002).getStackTrace()).filter(f -> f.getMethodName().equals("descend")).count());

        var early = new AtomicInteger();
        var sleepers = start(() -> {
            long start = System.nanoTime();
            LockSupport.unpark(Thread.currentThread());
            Thread.sleep(30);
            if (System.nanoTime() - start < 30_000_000) early.incrementAndGet();
        });
        sleepers.forEach(LockSupport::unpark);
        finish("slept", sleepers);
        System.out.println("woken early " + early);

        sleepers = start(() -> Thread.sleep(1_000_000));
        awaitAll(sleepers, Thread.State.TIMED_WAITING);
        sleepers.forEach(Thread::interrupt);
        finish("interrupted", sleepers);

        finish("failed", start(() -> {
            LockSupport.parkNanos(1_000_000);
            throw new IllegalStateException();
        }));

        var turns = new Semaphore(2, true);
        finish("took turns", start(() -> {
            for (int i = 0; i < 3; i++) {
                turns.acquire();
                turns.release();
            }
        }));

        finish("overflowed", List.of(Thread.startVirtualThread(() -> {
            try {
                Thread.sleep(1);
                overflow(0);
            } catch (InterruptedException | StackOverflowError e) {
                System.out.println(e);
            }
        })));

        gate.countDown();
        finish("released", threads);
        awaitAll(start(() -> new CountDownLatch(1).await()), Thread.State.WAITING); // the VM ends with these waiting
    }
}
