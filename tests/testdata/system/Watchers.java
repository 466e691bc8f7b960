// What metrics libraries listen to: collections, thresholds, and the times of waits and of compiling.
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class Watchers {
    static byte[] ballast;

    static void collections() throws Exception {
        var heard = new LinkedBlockingQueue<GarbageCollectionNotificationInfo>();
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener(
                    (n, back) -> heard.add(GarbageCollectionNotificationInfo.from((CompositeData) n.getUserData())), null, null);
        }
        System.gc();
        GarbageCollectionNotificationInfo told;
        do told = heard.take(); while (!told.getGcCause().equals("System.gc()"));
        var info = told.getGcInfo();
        System.out.println(told.getGcAction() + " " + (info.getId() > 0) + " " + (info.getDuration() >= 0));
        System.out.println("every pool: " + (info.getMemoryUsageAfterGc().size() == ManagementFactory.getMemoryPoolMXBeans().size()));
    }

    static void thresholds() throws Exception {
        var old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findFirst().orElseThrow();
        var types = new ConcurrentSkipListSet<String>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((n, back) -> types.add(n.getType()), null, null);
        System.gc();
        long threshold = old.getUsage().getUsed() + (8 << 20);
        old.setUsageThreshold(threshold);
        old.setCollectionUsageThreshold(threshold);
        System.gc();
        System.out.println("below: " + old.getUsageThresholdCount());
        ballast = new byte[24 << 20];
        System.gc();
        while (types.size() < 2) Thread.sleep(5);
        System.out.println(types + " " + old.getUsageThresholdCount());
    }

    static void contention() throws Exception {
        var threads = ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().threadId();
        System.out.println("unmeasured: " + threads.getThreadInfo(self).getWaitedTime());
        threads.setThreadContentionMonitoringEnabled(true);
        long[] blocked = {0};
        Object door = new Object();
        Thread visitor = new Thread(() -> {
            synchronized (door) {
                blocked[0] = threads.getThreadInfo(Thread.currentThread().threadId()).getBlockedTime();
            }
        });
        synchronized (door) {
            visitor.start();
            while (visitor.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Thread.sleep(300);
        }
        visitor.join();
        System.out.println("blocked " + (blocked[0] >= 20) + ", waited " + (threads.getThreadInfo(self).getWaitedTime() >= 250));
    }

    public static void main(String[] args) throws Exception {
        thresholds();
        contention();
        collections();
        var compiler = ManagementFactory.getCompilationMXBean();
        System.out.println("compiling: " + (compiler == null || compiler.getTotalCompilationTime() >= 0));
    }
}
