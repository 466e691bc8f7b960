/** Loops that only count, which the compiler enters at their last iteration. */
public class IdleLoops {
    static long up(int from, int to, int by) {
        int i, count = 0, last = -1;
        long total = 5, wide = by;
        for (i = from; i < to; i += 3) {
            count += by;
            total -= wide;
            last = i * i;
        }
        return ((i * 31L + count) * 31 + total) * 31 + last;
    }

    static long down(int from, int to) {
        int i, count = 0;
        for (i = from; i >= to; i -= 11) count++;
        return i * 31L + count;
    }

    static long lagging(int n) {
        int now = -1, before = -2, doubled = 1;
        for (int i = 0; i < n; i++) {
            before = now;
            now = i;
        }
        for (int i = 0; i <= n; i++) doubled += doubled + i;
        return (now * 31L + before) * 31 + doubled;
    }

    /** The counter passes the largest int, and meets the limit on a later round. */
    static long wrapping(int from, int to) {
        int i, count = 0;
        for (i = from; i < to; i += 0x30000001) count++;
        return i * 31L + count;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 4000; round++) {
            int from = round % 23 - 11, to = round % 41 - 15;
            sum = sum * 31 + up(from, to, round) + down(to, from) + lagging(to) + wrapping(from, 0x6f000000 + round);
            sum += up(Integer.MAX_VALUE - 3 * (round % 9), Integer.MAX_VALUE, -round) + down(Integer.MIN_VALUE + 40 + to, Integer.MIN_VALUE + 11);
        }
        System.out.println(sum);
    }
}
