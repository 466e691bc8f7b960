// Code that is compiled while its class is being initialized sees final fields change, and makes other threads wait.
public class HotInitializers {
    static class Table {
        static final int EARLY;
        static final int[] SQUARES;
        static long work;

        static int early() { return EARLY; }
        static int size() { return SQUARES == null ? -1 : SQUARES.length; }
        int viaInstance() { return size() + new Table().hashCode() * 0; }

        static {
            Table leaked = new Table();
            for (int i = 0; i < 60_000; i++) work += early() + leaked.viaInstance();
            EARLY = 7;
            for (int i = 0; i < 60_000; i++) work += early();
            SQUARES = new int[10];
        }
    }

    static class Slow {
        static int value = -1;
        int read() { return value; }

        static {
            Slow leaked = new Slow();
            long sum = 0;
            for (int i = 0; i < 200_000; i++) sum += leaked.read();
            reader = leaked;
            waiter.start();
            try {
                waiter.join(200);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            value = (int) -sum;
        }
    }

    static volatile Slow reader;
    static final Thread waiter = new Thread(() -> System.out.println("the waiter reads " + reader.read()));

    public static void main(String[] args) throws InterruptedException {
        System.out.println(Table.work + " " + Table.early() + " " + Table.size());
        new Slow();
        waiter.join();
    }
}
