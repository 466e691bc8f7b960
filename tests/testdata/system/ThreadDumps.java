// Other threads' stacks, the locks that they hold and want, deadlocks, and what threads have used.
// stress: 5000
import module java.base;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;

public class ThreadDumps {
    static final com.sun.management.ThreadMXBean BEAN = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static class Left {}
    static class Right {}
    static class Signal {}

    static Thread start(String name, Runnable body) { return Thread.ofPlatform().name(name).daemon().start(body); }

    static void await(BooleanSupplier condition) { while (!condition.getAsBoolean()) Thread.yield(); }

    static void cross(Object first, Object second, AtomicInteger holding) {
        synchronized (first) {
            holding.incrementAndGet();
            await(() -> holding.get() == 2);
            enter(second);
        }
    }

    static void enter(Object monitor) { synchronized (monitor) { throw new AssertionError(); } }

    static void cross(Lock first, Lock second, AtomicInteger holding) {
        first.lock();
        holding.incrementAndGet();
        await(() -> holding.get() == 2);
        second.lock();
    }

    static synchronized void waitOn(Object signal) {
        synchronized (signal) {
            try { signal.wait(); } catch (InterruptedException _) {}
        }
    }

    static List<String> names(long[] ids) {
        return ids == null ? null : Stream.of(BEAN.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList();
    }

    static List<String> ownFrames(StackTraceElement[] stack) {
        return Stream.of(stack).filter(f -> f.getClassName().equals("ThreadDumps")).map(StackTraceElement::getMethodName).toList();
    }

    static void describe(Thread thread) {
        ThreadInfo info = BEAN.getThreadInfo(new long[] {thread.threadId()}, true, true)[0];
        System.out.println(info.getThreadName() + " " + info.getThreadState() + " on " + info.getLockInfo().getClassName() + " of " + info.getLockOwnerName()
                + " " + (info.getBlockedCount() + info.getWaitedCount() > 0) + " " + ownFrames(info.getStackTrace()));
        for (MonitorInfo m : info.getLockedMonitors()) System.out.println("  holds " + m.getClassName() + " in " + m.getLockedStackFrame().getMethodName());
        for (LockInfo l : info.getLockedSynchronizers()) System.out.println("  holds " + l.getClassName());
    }

    public static void main(String[] args) throws Exception {
        System.out.println(names(BEAN.findDeadlockedThreads()));
        int daemons = BEAN.getDaemonThreadCount();
        Object left = new Left(), right = new Right();
        ReentrantLock one = new ReentrantLock(), two = new ReentrantLock();
        AtomicInteger monitors = new AtomicInteger(), locks = new AtomicInteger();
        Thread a = start("a", () -> cross(left, right, monitors)), b = start("b", () -> cross(right, left, monitors));
        Thread c = start("c", () -> cross(one, two, locks)), d = start("d", () -> cross(two, one, locks));
        await(() -> BEAN.findDeadlockedThreads() instanceof long[] ids && ids.length == 4);
        System.out.println(names(BEAN.findMonitorDeadlockedThreads()) + " " + names(BEAN.findDeadlockedThreads()));
        Thread waiter = start("waiter", () -> waitOn(new Signal()));
        await(() -> waiter.getState() == Thread.State.WAITING);
        for (Thread thread : List.of(a, b, c, d, waiter)) describe(thread);
        System.out.println(BEAN.getDaemonThreadCount() - daemons + " " + BEAN.getThreadInfo(a.threadId(), 1).getStackTrace().length);
        System.out.println(Arrays.toString(waiter.getStackTrace()) + ownFrames(Thread.getAllStackTraces().get(a)));

        Path file = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        Files.readAllLines(file).stream().filter(line -> line.matches(".*(waiting .*Signal|Left|Right)@.*")).map(line -> line.replaceAll("@\\w+", "").strip()).sorted().forEach(System.out::println);

        long allocated = BEAN.getCurrentThreadAllocatedBytes(), total = BEAN.getTotalThreadAllocatedBytes();
        byte[] block = new byte[1 << 20];
        System.out.println((BEAN.getCurrentThreadAllocatedBytes() - allocated >= block.length) + " " + (BEAN.getTotalThreadAllocatedBytes() - total >= block.length));
        long busy = BEAN.getCurrentThreadCpuTime(), idle = BEAN.getThreadCpuTime(waiter.threadId());
        Thread.sleep(300);
        System.out.println((BEAN.getCurrentThreadCpuTime() - busy < 200_000_000) + " " + (BEAN.getThreadCpuTime(waiter.threadId()) - idle < 100_000_000));

        waiter.interrupt();
        waiter.join();
        await(() -> BEAN.getThreadInfo(waiter.threadId()) == null);
        System.out.println(waiter.getStackTrace().length + " " + BEAN.getThreadCpuTime(waiter.threadId()));
    }
}
