// stress: 5000
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** Objects that the compiler removes must come back whole, with their identities and locks, on paths that it has not seen. */
public class RemovedObjects {
    record Pair(int x, Object y) {}
    record Wide(long a, long b, long c, Object d) {}

    static class Counter {
        int count;

        synchronized int add(int n, Object inner) {
            synchronized (inner) {
                synchronized (this) {
                    if (n < 0) System.out.println(Thread.holdsLock(this) + " " + Thread.holdsLock(inner) + " " + count);
                    return count += 100 / (n + 2);
                }
            }
        }
    }

    static final Pair ORIGIN = new Pair(0, "origin");
    static final Object SHARED = new Object();
    static final RuntimeException STOP = new RuntimeException("stop");

    static int locks(int n) {
        Counter counter = new Counter();
        try {
            return counter.add(1, new Object()) + counter.add(n, SHARED);
        } catch (ArithmeticException e) {
            System.out.println(Thread.holdsLock(counter) + " " + Thread.holdsLock(SHARED));
            return counter.count;
        }
    }

    static int arrays(int n) {
        byte[] bytes = {(byte) n, -1};
        double[] reals = {n / 2.0, 0, 3};
        Object[] both = {bytes, reals, bytes};
        if (n < 0) System.out.println(Arrays.deepToString(both) + (both[0] == both[2]));
        return bytes[0] + (int) reals[0] + both.length;
    }

    static long boxes(int n, int step) {
        Long sum = 0L;
        for (int i = 0; i < 10; i++) sum += step;
        if (n < 0) System.out.println(sum + " " + (sum == Long.valueOf(10L * step)));
        return sum;
    }

    static int merged(int n, boolean old) {
        Pair pair = old ? ORIGIN : new Pair(n, "new");
        if (n < 0) System.out.println(pair + " " + (pair == ORIGIN));
        return pair.x() + (old ? Optional.<Pair>empty() : Optional.of(ORIGIN)).map(Pair::x).orElse(1);
    }

    static int aliased(int n, boolean same) {
        Pair first = new Pair(n, null), second = same ? first : new Pair(n, null);
        if (n < 0) System.out.println(first == second);
        return first.x() + second.x();
    }

    /** Only other callers pass a Wide, whose fields a Pair must not be asked for. */
    static int weigh(Object o) { return o instanceof Wide wide ? wide.d().hashCode() : ((Pair) o).x(); }

    static int tested(int n, boolean old) { return weigh(old ? ORIGIN : new Pair(n, null)); }

    static synchronized void fail(int n) {
        if (n % 3 == 0) throw STOP;
    }

    static int caught(int n) {
        Counter counter = new Counter();
        try {
            synchronized (counter) {
                counter.count = n;
                fail(n);
                counter.count++;
            }
        } catch (IllegalStateException e) {
            counter.count = -1;
        } catch (RuntimeException e) {
            if (n < 0) System.out.println(Thread.holdsLock(counter) + " " + Thread.holdsLock(RemovedObjects.class));
        }
        return counter.count;
    }

    static class Sheep implements Cloneable {
        byte age;
        volatile long wool;
        Object name = "first";

        Sheep twin() {
            try {
                return (Sheep) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static class Lamb extends Sheep { int mother = 7; }

    static long clones(int n) {
        Sheep sheep = n % 5 == 0 ? new Lamb() : new Sheep();
        sheep.age = (byte) n;
        sheep.wool = n * 3L;
        Sheep twin = sheep.twin();
        sheep.age++;
        int[][] pens = new int[3][n & 3];
        return twin.age + twin.wool + twin.name.hashCode() + (twin instanceof Lamb lamb ? lamb.mother : 0)
            + pens[2].length + (pens[0] == pens[1] ? 1 : 0);
    }

    static final byte[] BYTES = new byte[16];
    static final ByteBuffer HEAP = ByteBuffer.wrap(BYTES), DIRECT = ByteBuffer.allocateDirect(16);

    /** A buffer's stores change its array, and no field. */
    static int buffers(int n) {
        int sum = 0;
        for (int i = 0; i < 4; i++) {
            sum = sum * 31 + BYTES[3];
            HEAP.putInt(0, n + i);
            sum += BYTES[3] + DIRECT.putInt(0, sum).get(3);
        }
        return sum;
    }

    static long extremes(double x, double y) {
        return Double.doubleToLongBits(Math.min(x, y)) * 31 + Float.floatToIntBits(Math.max((float) x, (float) y))
            + Double.doubleToLongBits(Math.pow(x, 2));
    }

    static long all(int n, int k) {
        double[] edges = {0.0, -0.0, Double.NaN, 1.5, -1 / 0.0};
        return locks(n) + arrays(n) + boxes(n, k % 2 * 500 + 1) + merged(n, k % 2 == 0) + aliased(n, k % 2 == 0) + caught(n)
            + weigh(new Wide(1, 2, 3, "wide")) + tested(n, k % 2 == 0) + extremes(edges[k % 5], edges[k / 5 % 5])
            + clones(n) + buffers(n) + MethodHandles.lookup().lookupClass().getName().length();
    }

    public static void main(String[] args) {
        for (int last = 0; last < 6; last++) {
            long sum = 0;
            for (int n = 0; n < 4000; n++) sum = sum * 31 + all(n, n);
            System.out.println(sum + " " + all(-1 - last / 2, last));
        }
    }
}
