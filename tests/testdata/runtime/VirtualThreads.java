// flags: --add-opens java.base/java.lang=ALL-UNNAMED -Djdk.virtualThreadScheduler.parallelism=2
// stress: 20000
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads leave their carriers, with their frames, locks and compiled code, and come back whole. */
public class VirtualThreads {
    interface Task { void run() throws Exception; }

    static Thread start(Task task) {
        return Thread.ofVirtual().start(() -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void all(int count, Task task) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) threads.add(start(task));
        for (Thread thread : threads) thread.join();
    }

    static long deep(int depth, long sum, double half, String text) {
        int[] mine = {depth};
        if (depth % 7 == 0) Thread.yield();
        if (depth == 0) return sum;
        synchronized (mine) {
            return deep(depth - 1, sum + depth, half / 2, text + "x") + mine[0] + text.length() + (long) half;
        }
    }

    static void frames() throws Exception {
        var total = new AtomicLong();
        all(40, () -> total.addAndGet(deep(60, 0, 1e9, "")));
        System.out.println("frames: " + total);
    }

    static int counter;

    /** With two carriers, this ends only if a thread that waits for a monitor gives its carrier up. */
    static void monitors() throws Exception {
        Object lock = new Object();
        Task yielding = () -> {
            for (int i = 0; i < 20; i++) {
                synchronized (lock) {
                    synchronized (lock) {
                        int seen = counter;
                        Thread.yield();
                        counter = seen + 1;
                    }
                }
            }
        };
        Thread platform = Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 500; i++) synchronized (lock) { counter++; }
        });
        all(50, yielding);
        platform.join();
        System.out.println("monitors: " + counter);
    }

    static void waits() throws Exception {
        Object lock = new Object();
        int[] turn = {0};
        var tickets = new AtomicInteger();
        all(30, () -> {
            int mine = 29 - tickets.getAndIncrement();
            synchronized (lock) {
                while (turn[0] != mine) lock.wait(mine % 2 * 3);
                turn[0]++;
                lock.notifyAll();
            }
        });
        System.out.println("turns: " + turn[0]);

        Thread waiter = start(() -> {
            synchronized (lock) {
                try {
                    lock.wait();
                } catch (InterruptedException e) {
                    System.out.println("interrupted, holds " + Thread.holdsLock(lock) + ", flag " + Thread.interrupted());
                }
            }
        });
        await(waiter, Thread.State.WAITING);
        synchronized (lock) {
            waiter.interrupt();
            await(waiter, Thread.State.BLOCKED);
        }
        waiter.join();
    }

    static List<String> names(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).filter(name -> !name.startsWith("lambda")).toList();
    }

    static void traces() throws Exception {
        Thread parked = start(() -> {
            System.out.println("own: " + names(new Throwable().getStackTrace()));
            System.out.println("walked: " + StackWalker.getInstance().walk(frames -> frames.count()));
            LockSupport.park();
        });
        await(parked, Thread.State.WAITING);
        System.gc();
        System.out.println("parked: " + names(parked.getStackTrace()));
        LockSupport.unpark(parked);
        parked.join();
        System.out.println("ended: " + names(parked.getStackTrace()));
    }

    static class Shape {
        int corners() { return 0; }
    }

    static class Late extends Shape {
        @Override int corners() { return 4; }
    }

    static volatile Shape shape = new Shape();

    static int cornersAfter(Semaphore gate) {
        gate.acquireUninterruptibly();
        return shape.corners();
    }

    /** The frozen frame's code takes corners() for never overridden. */
    static void invalidation() throws Exception {
        var gate = new Semaphore(20_000);
        Thread frozen = start(() -> {
            int sum = 0;
            for (int i = 0; i <= 20_000; i++) sum += cornersAfter(gate);
            System.out.println("corners: " + sum);
        });
        while (!gate.hasQueuedThreads()) Thread.sleep(1);
        await(frozen, Thread.State.WAITING);
        shape = (Shape) Class.forName("VirtualThreads$Late").getDeclaredConstructor().newInstance();
        System.gc();
        gate.release();
        frozen.join();
    }

    static class Sleepy {
        static final String CARRIER = carrier();
        static final boolean STAYED;

        static {
            LockSupport.parkNanos(2_000_000);
            STAYED = CARRIER.equals(carrier());
        }

        static String carrier() { return Thread.currentThread().toString().replaceAll(".*@", ""); }
    }

    static final ScopedValue<Integer> NUMBER = ScopedValue.newInstance();

    static void scopedValues() throws Exception {
        var numbers = new AtomicInteger();
        var wrong = new AtomicInteger();
        all(20, () -> {
            int mine = numbers.incrementAndGet();
            Thread self = Thread.currentThread();
            ScopedValue.where(NUMBER, mine).run(() -> {
                for (int i = 0; i < 200; i++) {
                    Thread.yield();
                    if (NUMBER.get() != mine || Thread.currentThread() != self) wrong.incrementAndGet();
                }
            });
        });
        System.out.println("wrong values: " + wrong);
    }

    static void ownScheduler() throws Exception {
        var handedOver = new AtomicInteger();
        Executor scheduler = task -> {
            handedOver.incrementAndGet();
            Thread.ofPlatform().start(task);
        };
        var constructor = Thread.ofVirtual().getClass().getDeclaredConstructor(Executor.class);
        constructor.setAccessible(true);
        constructor.newInstance(scheduler).start(Thread::yield).join();
        System.out.println("handed over: " + handedOver);
    }

    static int overflow(int depth) { return overflow(depth + 1) + 1; }

    public static void main(String[] args) throws Exception {
        frames();
        monitors();
        waits();
        traces();
        invalidation();
        scopedValues();
        ownScheduler();
        all(1, () -> System.out.println("pinned in an initializer: " + Sleepy.STAYED));
        all(1, () -> {
            try {
                overflow(0);
            } catch (StackOverflowError e) {
                Thread.yield();
                System.out.println("overflowed");
            }
        });
    }
}
