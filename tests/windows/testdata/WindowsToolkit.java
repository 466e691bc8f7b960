// flags: -Djava.awt.headless=true
// The thread of AWT's events ends when it has nothing to do, so that the program can.
import java.awt.EventQueue;

public class WindowsToolkit {
    static Thread dispatcher;

    public static void main(String[] args) throws Exception {
        EventQueue.invokeAndWait(() -> dispatcher = Thread.currentThread());
        dispatcher.join(60_000);
        System.out.println("still dispatching: " + dispatcher.isAlive());
        Runtime.getRuntime().halt(0); // under Wine, HotSpot's toolkit never finishes its shutdown
    }
}
