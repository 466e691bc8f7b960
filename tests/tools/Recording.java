import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import javax.management.ObjectName;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

/** Records itself in each way there is, and reads the recordings back. It waits for what it wants to see. */
public class Recording {
    @Name("shop.Order")
    static class Order extends Event {
        int number;
        long cents = Long.MIN_VALUE;
        double share = 0.25;
        char mark = '€';
        boolean paid = true;
        String customer;
        Class<?> kind = Order[].class;
        Thread clerk = Thread.currentThread();
    }

    @Name("shop.Refund")
    static class Refund extends Order {}

    static void order(Order order, int number, String customer) {
        order.begin();
        order.number = number;
        order.customer = customer;
        order.commit();
    }

    static List<RecordedEvent> record(boolean toDisk, String events, Callable<?> work) throws Exception {
        try (var recording = new jdk.jfr.Recording()) {
            for (String event : events.split(" ")) recording.enable(event).withoutThreshold().withStackTrace();
            recording.setToDisk(toDisk);
            recording.start();
            work.call();
            recording.dump(Path.of("own.jfr"));
            return RecordingFile.readAllEvents(Path.of("own.jfr"));
        }
    }

    static String top(RecordedEvent event) {
        return event.getStackTrace().getFrames().stream().map(RecordedFrame::getMethod)
                .filter(m -> m.getType().getName().startsWith("Recording")).map(m -> m.getName().replaceAll("\\$\\d+$", "")).findFirst().orElse("");
    }

    static void ownEvents(boolean toDisk) throws Exception {
        var events = record(toDisk, "shop.Order", () -> {
            var clerks = List.of(Thread.ofPlatform().name("platform"), Thread.ofVirtual().name("virtual")).stream().map(kind -> kind.start(() -> {
                for (int i = 0; i < 5000; i++) order(new Order(), i, i % 3 == 0 ? null : "a customer with a long name, № " + i % 7);
            })).toList();
            System.gc();
            for (var clerk : clerks) clerk.join();
            order(new Refund(), -1, "x".repeat(100_000));
            return null;
        });
        var seen = new TreeMap<String, Long>();
        for (var e : events) {
            String customer = e.getString("customer");
            seen.merge(List.of(e.getEventType().getName(), e.getThread().getJavaName(), e.getThread("clerk").isVirtual(), top(e), e.getLong("cents"), e.getDouble("share"),
                    (int) e.getChar("mark"), e.getBoolean("paid"), e.getClass("kind").getName()).toString(), (long) e.getInt("number") + Objects.hashCode(customer), Long::sum);
        }
        seen.entrySet().forEach(System.out::println);
    }

    static class Late {}

    static void eventsOfTheVM() throws Exception {
        var lock = new Late[0];
        var events = record(true, "jdk.ThreadStart jdk.ThreadPark jdk.ThreadSleep jdk.JavaMonitorWait jdk.JavaMonitorEnter jdk.FileWrite jdk.JavaErrorThrow "
                + "jdk.GarbageCollection jdk.GCHeapSummary jdk.JVMInformation", () -> {
            var blocked = new Thread(() -> {
                synchronized (lock) {}
            }, "blocked");
            synchronized (lock) {
                lock.wait(1);
                blocked.start();
                do Thread.sleep(1); while (blocked.getState() != Thread.State.BLOCKED); // the sleep is an event too
            }
            blocked.join();
            LockSupport.parkNanos(lock, 1000);
            try (var out = new FileOutputStream("written")) {
                out.write(new byte[77]);
            }
            new AssertionError("made");
            System.gc();
            return null;
        });
        var seen = new TreeSet<String>();
        for (var e : events) {
            String name = e.getEventType().getName();
            Object detail = switch (name) {
                case "jdk.ThreadStart" -> "blocked".equals(e.getThread("thread").getJavaName()) ? e.getThread("parentThread").getJavaName() : null;
                case "jdk.ThreadPark" -> e.getClass("parkedClass") != null && e.getClass("parkedClass").getName().contains("Late") ? e.getDuration("timeout") + top(e) : null;
                case "jdk.JavaMonitorWait", "jdk.JavaMonitorEnter" -> e.getClass("monitorClass").getName().contains("Late") ? e.getThread().getJavaName() + " " + top(e) : null;
                case "jdk.FileWrite" -> "written".equals(e.getString("path")) ? e.getLong("bytesWritten") : null;
                case "jdk.JavaErrorThrow" -> "made".equals(e.getString("message")) ? e.getClass("thrownClass").getName() : null;
                case "jdk.GarbageCollection" -> e.getString("cause").equals("System.gc()") ? "asked for" : null;
                case "jdk.GCHeapSummary" -> e.getString("when");
                case "jdk.JVMInformation" -> e.getLong("pid") == ProcessHandle.current().pid();
                default -> "seen";
            };
            if (detail != null) seen.add(name + " " + detail);
        }
        seen.forEach(System.out::println);
    }

    static volatile Object sink;

    static void busy() {
        for (int i = 0; i < 100_000; i++) sink = new Late[i % 16];
    }

    static void stream() throws Exception {
        var wanted = ConcurrentHashMap.<String>newKeySet();
        try (var stream = new RecordingStream()) {
            stream.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
            stream.enable("jdk.ObjectAllocationSample").withStackTrace();
            stream.enable("jdk.CPULoad").withPeriod(Duration.ofMillis(100));
            wanted.addAll(List.of("jdk.ExecutionSample busy", "jdk.ObjectAllocationSample busy", "jdk.CPULoad", "shop.Order order"));
            stream.onEvent(e -> wanted.remove(e.getEventType().getName() + (e.getStackTrace() == null ? "" : " " + top(e))));
            stream.startAsync();
            order(new Order(), 1, "streamed");
            while (!wanted.isEmpty()) busy();
        }
        System.out.println("streamed");
    }

    static String command(String name, String... arguments) throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), name,
                new Object[] {arguments}, new String[] {String[].class.getName()});
    }

    static void commands() throws Exception {
        System.out.println(command("jfrStart", "name=asked", "settings=profile").contains("Started recording"));
        order(new Order(), 2, "asked");
        System.out.println(command("jfrCheck").contains("name=asked"));
        command("jfrStop", "name=asked", "filename=asked.jfr");
        RecordingFile.readAllEvents(Path.of("asked.jfr")).stream().filter(e -> e.hasField("customer")).forEach(e -> System.out.println(e.getString("customer")));
    }

    public static void main(String[] args) throws Exception {
        ownEvents(true);
        ownEvents(false);
        eventsOfTheVM();
        stream();
        commands();
    }
}
