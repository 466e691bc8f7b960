import java.util.Random;
import java.util.function.IntUnaryOperator;

/** Calls through interfaces and abstract classes with one, two and many receivers, and switches on types. */
public class Dispatch {
    sealed interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Box(int width, int height) implements Shape { public int area() { return width * height; } }
    record Wedge(int base, int height) implements Shape { public int area() { return base * height / 2; } }
    record Disc(int radius) implements Shape { public int area() { return 3 * radius * radius; } }

    enum Step {
        ADD { int on(int x) { return x + 3; } },
        MIX { int on(int x) { return x ^ x >> 5; } },
        TURN { int on(int x) { return Integer.rotateLeft(x, 7); } },
        GROW { int on(int x) { return x * 9; } };

        abstract int on(int x);
    }

    static final Shape[] ofOne = shapes(1), ofTwo = shapes(2), ofFour = shapes(4);
    static final Step[] steps = new Random(6).ints(1000, 0, 4).mapToObj(n -> Step.values()[n]).toArray(Step[]::new);

    static Shape[] shapes(int kinds) {
        return new Random(kinds).ints(1000, 0, 100).mapToObj(n -> switch (n % kinds) {
            case 0 -> new Square(n);
            case 1 -> new Box(n, 2);
            case 2 -> new Wedge(n, 3);
            default -> new Disc(n);
        }).toArray(Shape[]::new);
    }

    static long oneReceiver() {
        long sum = 0;
        for (int pass = 0; pass < 2000; pass++) {
            for (Shape shape : ofOne) sum += shape.area();
        }
        return sum;
    }

    static long twoReceivers() {
        long sum = 0;
        for (int pass = 0; pass < 1000; pass++) {
            for (Shape shape : ofTwo) sum += shape.area();
        }
        return sum;
    }

    static long manyReceivers() {
        long sum = 0;
        for (int pass = 0; pass < 300; pass++) {
            for (Shape shape : ofFour) sum += shape.area();
            for (Step step : steps) sum = step.on((int) sum);
        }
        return sum;
    }

    static long patterns() {
        long sum = 0;
        for (int pass = 0; pass < 300; pass++) {
            for (Shape shape : ofFour) {
                sum += switch (shape) {
                    case Square(int side) -> side;
                    case Box box when box.width() > 50 -> 1;
                    case Box box -> box.height();
                    case Wedge wedge -> wedge.base();
                    case Disc disc -> -disc.radius();
                };
            }
        }
        return sum;
    }

    static long interpret() {
        int x = 1;
        for (int pass = 0; pass < 1000; pass++) {
            for (Step step : steps) {
                switch (step) {
                    case ADD -> x += pass;
                    case MIX -> x ^= x >>> 3;
                    case TURN -> x = -x;
                    case GROW -> x *= 5;
                }
            }
        }
        return x;
    }

    static long composed() {
        IntUnaryOperator chain = x -> x;
        for (int i = 0; i < 8; i++) chain = chain.andThen(steps[i]::on).compose(x -> x + 1);
        long sum = 0;
        for (int i = 0; i < 40_000; i++) sum += chain.applyAsInt(i);
        return sum;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 130; round++) {
            sum = sum * 31 + oneReceiver();
            sum = sum * 31 + twoReceivers();
            sum = sum * 31 + manyReceivers();
            sum = sum * 31 + patterns();
            sum = sum * 31 + interpret();
            sum = sum * 31 + composed();
        }
        System.out.println(sum);
    }
}
