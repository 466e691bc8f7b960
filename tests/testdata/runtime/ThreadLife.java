// Threads from start to end, executors, and virtual threads.
// javac: -XDstringConcat=inline
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

public class ThreadLife {
    static final ScopedValue<String> SCOPE = ScopedValue.newInstance();

    static void holdHere(Semaphore gate) { gate.acquireUninterruptibly(); }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main.getName() + " " + main.getPriority() + " " + main.isDaemon() + " " + main.getState() + " " + main.getThreadGroup().getParent().getName());
        var inherited = new InheritableThreadLocal<String>();
        inherited.set("inherited");
        Semaphore gate = new Semaphore(0);
        Thread worker = new Thread(() -> { holdHere(gate); throw new IllegalStateException(inherited.get()); }, "worker");
        worker.setUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + " " + e + " " + thread.isAlive()));
        System.out.println(worker.getState() + " " + worker.isAlive());
        worker.start();
        while (worker.getState() != Thread.State.WAITING) Thread.yield();
        worker.setName("renamed");
        System.out.println(Arrays.toString(worker.getStackTrace()).contains("ThreadLife.holdHere") + " " + Thread.getAllStackTraces().containsKey(worker));
        gate.release();
        worker.join();
        System.out.println(worker.getState() + " " + worker.isAlive() + " " + worker.getStackTrace().length);
        try { worker.start(); } catch (IllegalThreadStateException e) { System.out.println(e); }

        AtomicLong total = new AtomicLong();
        var counts = new ConcurrentHashMap<Integer, Integer>();
        for (ExecutorService pool : List.of(Executors.newFixedThreadPool(3), new ForkJoinPool(2), Executors.newVirtualThreadPerTaskExecutor())) {
            try (pool) {
                for (int task = 0; task < 50; task++) {
                    pool.execute(() -> { for (int n = 0; n < 50; n++) { total.addAndGet(n); counts.merge(n % 5, 1, Integer::sum); } Thread.yield(); });
                }
                System.out.println(pool.submit(() -> Thread.currentThread().isVirtual()).get());
            }
        }
        System.out.println(total + " " + counts);
        ScopedValue.where(SCOPE, "bound").run(() -> { System.gc(); System.out.println(SCOPE.get()); });
        System.out.println(SCOPE.isBound());
    }
}
