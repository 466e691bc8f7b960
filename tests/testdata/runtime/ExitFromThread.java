// System.exit on any thread runs the hooks but no finally block, and keeps the low byte of the status.
// status: 3
public class ExitFromThread {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread exiting = Thread.ofPlatform().start(() -> {
            try { synchronized (args) { System.exit(256 + 3); } } finally { System.out.println("finally in the thread"); }
        });
        try { exiting.join(); } finally { System.out.println("finally in main"); }
    }
}
