// jdk: 25
// The bootstrap methods that javac uses: lambdas, string concatenation, records and pattern switches.
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

public class Lambdas {
    sealed interface Shape {}
    record Circle(double radius) implements Shape {}
    record Pair(Shape left, long weight, String name) implements Shape {}
    enum Dot implements Shape { SMALL, LARGE }
    interface Tagged {}

    int base = 100;

    static String describe(Shape shape) {
        return switch (shape) {
            case null -> "nothing";
            case Circle(double radius) when radius > 1 -> "big";
            case Circle _ -> "circle";
            case Pair(Shape left, _, String name) -> name.concat(describe(left));
            case Dot.SMALL -> "small dot";
            case Dot _ -> "dot";
        };
    }

    IntUnaryOperator adder(long a, double b) { return n -> (int) (base + a + b + n); }

    static Runnable stateless() { return () -> {}; }

    public static void main(String[] args) {
        Function<String, Integer> unbound = String::length;
        IntFunction<long[]> array = long[]::new;
        Function<Double, Shape> constructor = Circle::new;
        Supplier<String> bound = "abc"::toUpperCase;
        System.out.println(List.of(new Lambdas().adder(20, 3.5).applyAsInt(1), unbound.apply("four"), array.apply(3).length, bound.get()));
        Runnable tagged = (Runnable & Tagged) () -> {};
        System.out.println(List.of(tagged instanceof Tagged, tagged.getClass().isHidden(), stateless() == stateless()));
        System.out.println("mixed " + (byte) args.length + 'c' + bound.get().charAt(0) + array.apply(1)[0] + (Object) null + (args.length + 0.5f) + "中\1");

        Pair pair = new Pair(constructor.apply(2.0), 1L << 40, "pair of ");
        System.out.println(pair);
        System.out.println(List.of(pair.equals(new Pair(new Circle(2), 1L << 40, "pair of ")), pair.hashCode()));
        for (Shape shape : new Shape[] {null, pair, new Circle(0), Dot.SMALL, Dot.LARGE}) System.out.println(describe(shape));
        System.out.println(IntStream.range(0, 20).boxed().collect(Collectors.partitioningBy(n -> n % 3 == 0)));
    }
}
