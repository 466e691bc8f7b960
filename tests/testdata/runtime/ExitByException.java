// jdk: 25
// An exception out of main reaches the handler, the hooks still run, and the status is 1.
// status: 1
public class ExitByException {
    void main() {
        System.setErr(System.out);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        throw new IllegalStateException("from an instance main", new Error("cause"));
    }
}
