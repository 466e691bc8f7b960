import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Work for the tests of how Bromo behaves inside a Go program. */
public class Guest {
    public static volatile boolean spinning, stop;
    static long turns;

    /** Neither allocates nor calls, so only a loop's poll can let Go in. */
    public static void spin() {
        spinning = true;
        while (!stop) turns++;
    }

    /** Spends its time in calls, not in a loop. */
    public static void recurse() {
        spinning = true;
        branch(200);
    }

    static void branch(int depth) {
        if (depth > 0 && !stop) {
            branch(depth - 1);
            branch(depth - 1);
        }
    }

    /** Threads that allocate, contend for a monitor, throw, collect, and call Go. */
    public static long work(int threads, int rounds, IntUnaryOperator go) throws Exception {
        long[] total = {0};
        List<Future<?>> all = new ArrayList<>();
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            for (int t = 0; t < threads; t++) {
                all.add(pool.submit(() -> {
                    for (int i = 0; i < rounds; i++) {
                        int[] kept = new int[1000];
                        kept[999] = i;
                        try {
                            kept[1000] = 0;
                        } catch (IndexOutOfBoundsException expected) {
                            int doubled = go.applyAsInt(Integer.parseInt("" + kept[999]));
                            synchronized (total) { total[0] += doubled; }
                        }
                        if (i == rounds / 2) System.gc();
                    }
                }));
            }
        }
        for (Future<?> f : all) f.get();
        return total[0];
    }

    public static String flag(String name) {
        return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption(name).getValue();
    }

    /** Returns once all the threads sleep, and the collector has walked them. */
    public static void crowd(int threads) {
        for (int i = 0; i < threads; i++) {
            Thread sleeper = Thread.startVirtualThread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); });
            while (sleeper.getState() != Thread.State.WAITING) Thread.yield();
        }
        System.gc();
    }
}
