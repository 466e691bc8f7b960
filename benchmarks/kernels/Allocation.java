import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Objects that die young, objects that never need to exist, and a tree that outlives some collections. */
public class Allocation {
    record Point(double x, double y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
        Point times(double factor) { return new Point(x * factor, y * factor); }
    }

    record Tree(Tree left, Tree right) {
        static Tree of(int depth) { return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1)); }
        int size() { return left == null ? 1 : 1 + left.size() + right.size(); }
    }

    record Link(int value, Link next) {}

    static long temporaries() {
        Point wind = new Point(0.5, -0.25);
        double sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += new Point(i, 1).plus(wind).times(0.5).x();
        return (long) sum;
    }

    static long carried() {
        Point position = new Point(0, 0), speed = new Point(1, 2);
        for (int i = 0; i < 500_000; i++) {
            speed = speed.times(0.999);
            position = position.plus(speed);
        }
        return (long) position.y();
    }

    static long rarelyKept() {
        List<Point> kept = new ArrayList<>();
        for (int i = 0; i < 500_000; i++) {
            Point point = new Point(i, i & 1023);
            if (point.y() == 0) kept.add(point);
        }
        return kept.size();
    }

    static int[] divide(int x, int y) { return new int[] {x / y, x % y}; }

    static int largest(int... values) { return Math.max(values[0], Math.max(values[1], values[2])); }

    static long smallArrays() {
        long sum = 0;
        for (int i = 0; i < 500_000; i++) {
            int[] parts = divide(i, 7);
            sum += largest(parts[0], parts[1], i & 255);
        }
        return sum;
    }

    static Optional<Integer> half(int n) { return n % 2 == 0 ? Optional.of(n / 2) : Optional.empty(); }

    static long optionals() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += half(i).map(n -> n + 1).orElse(0);
        return sum;
    }

    static long boxedSum() {
        Long sum = 0L;
        for (int i = 0; i < 500_000; i++) sum += i;
        return sum;
    }

    static long trees() {
        Tree kept = Tree.of(15);
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += Tree.of(10).size();
        return sum + kept.size();
    }

    static long lists() {
        long sum = 0;
        for (int i = 0; i < 500; i++) {
            Link list = null, reversed = null;
            for (int j = 0; j < 500; j++) list = new Link(i ^ j, list);
            for (; list != null; list = list.next()) reversed = new Link(list.value() + 1, reversed);
            sum += reversed.value();
        }
        return sum;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 100; round++) {
            sum = sum * 31 + temporaries();
            sum = sum * 31 + carried();
            sum = sum * 31 + rarelyKept();
            sum = sum * 31 + smallArrays();
            sum = sum * 31 + optionals();
            sum = sum * 31 + boxedSum();
            sum = sum * 31 + trees();
            sum = sum * 31 + lists();
        }
        System.out.println(sum);
    }
}
