import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** Runs a number of short tasks, each on a virtual thread of its own, and prints the milliseconds of processor time so far. */
public class Tasks {
    public static void main(String[] args) {
        int count = Integer.parseInt(args[0]);
        var done = new LongAdder();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) executor.submit(done::increment);
        }
        if (done.sum() != count) throw new AssertionError(done + " tasks ran");
        System.out.println(ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis());
    }
}
