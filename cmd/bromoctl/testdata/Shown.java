import java.util.function.IntBinaryOperator;

/** What the tests of frames and asm look at. */
public class Shown {
    record Point(int x, int y) {}

    static int add(int a, int b) { return a + b; }

    static long add(long a, long b) { return a + b; }

    static int outer(int n, long big) {
        var point = new Point(n, 8);
        return add(5, point.y()) + point.x() + (int) big;
    }

    double kinds(boolean flag, char letter, long big, float part, String text, int[][] grid, Class<?> type) {
        double sum = big + 0.5;
        return part * sum + add(letter, flag ? text.length() + grid.length + type.hashCode() : 0);
    }

    static class Late {
        static final int VALUE = add(1, 2);
    }

    static int down(int n) { return n == 0 ? add(5, 8) : down(n - 1) + 1; }

    static synchronized boolean isOdd(int n) { return n % 2 == 1; }

    static int show(String text) { return text.length(); }

    /** Takes every way in and out of a method that stepping must follow. */
    static int tour(IntBinaryOperator lambda, java.lang.invoke.MethodHandle handle) throws Throwable {
        int total = lambda.applyAsInt(1, 2) + (int) handle.invokeExact(3, 4);
        for (int i = 0; i < 2; i++) total += isOdd(i) ? 100 : 0;
        try {
            total /= total - 110;
        } catch (ArithmeticException e) {
            total += 1000;
        }
        return total;
    }

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "kinds" -> new Shown().kinds(true, '\u03bb', 1L << 40, 1.5f, "a\n\"b\"", new int[3][], String.class);
            case "array" -> System.out.println(new int[args.length + 6].length);
            case "late" -> System.out.println(Late.VALUE);
            case "deep" -> System.out.println(down(1000));
            case "thread" -> Thread.ofPlatform().name("worker").start(() -> add(5, 8));
            case "text" -> show(args[1]);
            case "hot" -> {
                long total = 0;
                for (int i = 0; i < 100_000; i++) total += outer(i, -7);
                System.out.println(total);
            }
            case "tour" -> {
                var type = java.lang.invoke.MethodType.methodType(int.class, int.class, int.class);
                var handle = java.lang.invoke.MethodHandles.lookup().findStatic(Shown.class, "add", type);
                int total = 0;
                for (int i = 0; i < 3000; i++) total = tour(Shown::add, handle);
                System.out.println(total);
            }
        }
    }
}
