// Bounds checks that follow a counter by a factor or backwards, with int and long counters, fail at the right iteration.
import java.util.Objects;
import java.util.function.LongBinaryOperator;

public class LinearRanges {
    static final int[] DATA = new int[64];
    static long done;

    static long pairs(long from, long to) { for (int i = (int) from; i < (int) to; i++) done += DATA[2 * i + 1] + 1; return done; }
    static long backwards(long from, long to) { for (int i = (int) from; i <= (int) to; i += 3) done += DATA[40 - i] + 1; return done; }
    static long strided(long from, long to) { for (int i = (int) to; i > (int) from; i -= 4) done += DATA[i - 2] + 1; return done; }
    static long wrapping(long from, long to) { for (int i = (int) from; i < (int) to; i++) done += DATA[i * 65536 * 65536 + i] + 1; return done; }
    static long widened(long from, long to) { for (int i = (int) to; i > (int) from; i--) done += Objects.checkIndex(4L * i - 3, 200L); return done; }
    static long longs(long from, long to) { for (long i = from; i < to; i++) done += Objects.checkIndex((i - from) * 8, 300L); return done; }
    static long offset(long from, long to) { for (long i = 0; i < 20; i++) done += Objects.checkIndex(from + i * 2, Math.max(to, 50)); return done; }

    public static void main(String[] args) {
        LongBinaryOperator[] loops = {LinearRanges::pairs, LinearRanges::backwards, LinearRanges::strided, LinearRanges::wrapping, LinearRanges::widened,
            LinearRanges::longs, LinearRanges::offset};
        long[][] ranges = {{0, 33}, {-1, 5}, {5, 5}, {9, 2}, {-30, 70}, {Integer.MAX_VALUE - 2, Integer.MAX_VALUE},
            {Long.MAX_VALUE - 9, Long.MAX_VALUE}, {Long.MIN_VALUE, Long.MIN_VALUE + 50}, {1L << 61, (1L << 61) + 40}};
        for (var loop : loops) {
            for (long[] range : ranges) {
                for (int i = 0; i < 1500; i++) loop.applyAsLong(0, 20);
                done = 0;
                try {
                    System.out.print(loop.applyAsLong(range[0], range[1]) + " ");
                } catch (IndexOutOfBoundsException e) {
                    System.out.print("failed after " + done + " ");
                }
            }
            System.out.println();
        }
    }
}
