import java.nio.file.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** Parks a number of virtual threads at once, and prints the time and the memory that it takes. */
public class Parked {
    static long mebibytes(String key) throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(l -> l.startsWith(key)).findFirst().get();
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        var gate = new CountDownLatch(1);
        var woken = new LongAdder();
        List<Thread> threads = new ArrayList<>();
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            threads.add(Thread.startVirtualThread(() -> {
                try {
                    gate.await();
                    woken.increment();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
        }
        for (Thread t : threads) while (t.getState() != Thread.State.WAITING) Thread.yield();
        long parked = System.nanoTime(), resident = mebibytes("VmRSS");
        gate.countDown();
        for (Thread t : threads) t.join();
        long ended = System.nanoTime();
        if (woken.sum() != count) throw new AssertionError(woken + " threads woke");
        System.out.printf("%d %d %d %d%n", resident, mebibytes("VmHWM"), (parked - start) / 1_000_000, (ended - parked) / 1_000_000);
    }
}
