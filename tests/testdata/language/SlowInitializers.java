// While a class is being initialized, its own thread uses it and all others wait, even at the same instruction.
// A failed initializer's stack trace stays.
import java.util.Arrays;

public class SlowInitializers {
    static int read() { return Table.value; }
    static int call() { return Table.get(); }
    static int make() { return new Table().seen; }

    static final int[] SEEN = new int[3];
    static final Thread[] READERS = {new Thread(() -> SEEN[0] = read()), new Thread(() -> SEEN[1] = call()), new Thread(() -> SEEN[2] = make())};

    static class Table {
        static int value = 1;
        final int seen = value;

        static int get() { return value; }

        static {
            int sum = 0;
            for (int i = 0; i < 1000; i++) sum += read() + call() + make();
            for (Thread reader : READERS) reader.start();
            try { Thread.sleep(50); } catch (InterruptedException e) { throw new AssertionError(e); }
            value = sum;
        }
    }

    static class Broken {
        static final int VALUE = parse();
        static int parse() { return Integer.parseInt("many"); }
    }

    static int useBroken() { return Broken.VALUE; }

    public static void main(String[] args) throws Exception {
        System.out.println(read());
        for (Thread reader : READERS) reader.join();
        System.out.println(Arrays.toString(SEEN));

        for (int use = 0; use < 3; use++) {
            try {
                useBroken();
            } catch (LinkageError e) {
                System.out.println(e + ": " + e.getCause() + Arrays.stream(e.getCause().getStackTrace()).map(StackTraceElement::getMethodName).toList());
            }
        }
    }
}
