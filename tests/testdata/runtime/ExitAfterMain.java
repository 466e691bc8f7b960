// The VM outlives main until the last other thread ends, ignores daemons, then runs the hooks.
public class ExitAfterMain {
    public static void main(String[] args) {
        Thread main = Thread.currentThread(), removed = new Thread(() -> System.out.println("removed hook"));
        Runtime runtime = Runtime.getRuntime();
        runtime.addShutdownHook(removed);
        runtime.addShutdownHook(new Thread(() -> {
            try { runtime.addShutdownHook(new Thread()); } catch (IllegalStateException e) { System.out.println(e); }
        }));
        System.out.println(runtime.removeShutdownHook(removed));
        Thread.ofPlatform().daemon().start(() -> { while (true) Thread.onSpinWait(); });
        Thread.ofPlatform().start(() -> {
            try { main.join(); } catch (InterruptedException e) { throw new Error(e); }
            System.out.println(main.getState());
        });
    }
}
