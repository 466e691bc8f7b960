import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** A walk of the heap passes what threads have left of their allocation buffers, where older objects once were. */
public class HistogramOfBuffers {
    record Counted(Counted next) {}

    static volatile Object garbage;

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3000; i++) garbage = "\u00ff".repeat(7000);
        Counted[] lists = new Counted[4];
        for (int t = 0; t < lists.length; t++) {
            int own = t;
            Thread thread = new Thread(() -> {
                for (int i = 0; i < 12_345; i++) lists[own] = new Counted(lists[own]);
            });
            thread.start();
            thread.join();
        }
        Object histogram = ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
            "gcClassHistogram", new Object[] {new String[] {"-all"}}, new String[] {String[].class.getName()});
        histogram.toString().lines().filter(line -> line.endsWith(" HistogramOfBuffers$Counted"))
            .forEach(line -> System.out.println(line.trim().split(" +")[1] + " of " + lists.length * 12_345));
    }
}
