// stress: 20000
import java.util.Arrays;
import java.util.Random;

/** Loops that are vectorized or unrolled, on every short length, and on arrays that overlap at every small distance. */
public class VectorLoops {
    static void shifted(int[] to, int at, int[] from, int start, int n) {
        for (int i = 0; i < n; i++) to[at + i] = from[start + i] * 3 + i;
    }

    static void storeThenLoad(byte[] a, byte[] b, byte[] out, int gap, int n) {
        for (int i = 0; i < n; i++) {
            a[i + 40] = (byte) (out[i] + 7);
            out[i] = (byte) (b[i + gap] ^ 0x55);
        }
    }

    static void backwards(int[] to, int at, int[] from, int start, int n) {
        for (int i = n - 1; i >= 0; i--) to[at + i] = from[start + i] * 5 - i;
        for (int i = n; i > 0; i--) to[i] += to[i - 1];
        for (int i = n; i > 0; i--) to[i - 1] ^= to[i] >> 1;
    }

    static int searched(int[] a, int key) {
        int i = 0, j = a.length - 1, odd = 0;
        for (; i < a.length && (a[i] & 63) != key; i++) {
            if (a[i] % 2 != 0) odd += a[i] / 3 * i;
        }
        for (; j > 0 && (a[j - 1] & 31) != 7; j--) a[j] = a[j - 1];
        return i * 1000 + j + odd;
    }

    static void scaled(int[] to, int[] factors, int k) {
        for (int i = 0; i < to.length; i++) to[i] += factors[k];
    }

    static void prefix(int[] a) {
        for (int i = 1; i < a.length; i++) a[i] += a[i - 1];
    }

    static void narrow(byte[] b, short[] s, char[] c, int[] a) {
        for (int i = 0; i < a.length; i++) b[i] = (byte) ((b[i] & 255) * 5 + s[i] - c[i] >> 3);
        for (int i = 0; i < a.length; i++) s[i] = (short) (s[i] * 31 + (s[i] << 5));
        for (int i = 0; i < a.length; i++) c[i] = (char) (c[i] >>> 2 ^ (byte) a[i] + (char) a[i]);
        for (int i = 0; i < a.length; i++) b[i] = (byte) (b[i] - 9 | 1);
    }

    static void wide(long[] l, int[] a, byte[] b, int k) {
        for (int i = 0; i < l.length; i++) l[i] = l[i] * 6364136223846793005L + (long) a[i] * b[i] + (l[i] >> 7);
        for (int i = 0; i < l.length; i++) l[i] ^= Math.abs(l[i] >>> k) + Long.rotateLeft(l[i], 13) << a[i];
        for (int i = 0; i < l.length; i++) b[i] = (byte) (l[i] >>> 20);
        for (int i = 0; i < l.length; i++) a[i] = a[i] / 7 + (a[i] >> k) + Math.abs(-a[i]);
    }

    static void real(float[] f, double[] d, int[] a) {
        for (int i = 0; i < f.length; i++) f[i] = Math.abs(-f[i] / 3 - a[i]) * 0.1f;
        for (int i = 0; i < f.length; i++) d[i] = Math.sqrt(Math.fma(d[i], 0.3, f[i])) + Math.floor(a[i] / 9.0);
        for (int i = 0; i < f.length; i++) f[i] = (float) (d[i] - 1e3);
        for (int i = 0; i < f.length; i++) a[i] += (int) (f[i] * (i - 50) / 20);
        for (int i = 0; i < f.length; i++) a[i] ^= (int) (d[i] * (i - 50) / 20);
    }

    static long gathered(int[] a, long[] l, float[] f) {
        int sum = 1, product = 1, least = 5, most = -5, even = 0;
        long total = 0, longest = 0, bits = -1;
        float rounded = 0;
        for (int v : a) {
            sum -= v;
            product *= v | 1;
            least = Math.min(least, v);
        }
        for (int v : a) most = v > most ? v : most;
        for (int v : a) {
            if ((v & 1) == 0) even += v;
        }
        for (int i = 0; i < a.length; i++) {
            total += a[i];
            longest = Math.max(longest, l[i]);
            bits &= l[i] | i;
        }
        for (float v : f) rounded += v;
        return Arrays.hashCode(new long[] {sum, product, least, most, even, total, longest, bits, Float.floatToIntBits(rounded)});
    }

    /** The counter ends at the edge of the ints. */
    static int edges(int n) {
        int sum = 0, hash = 0;
        for (int i = Integer.MAX_VALUE - n; i < Integer.MAX_VALUE; i++) sum += i ^ 5;
        for (int i = Integer.MIN_VALUE; i < Integer.MIN_VALUE + n; i++) sum += i >> 1;
        for (int i = Integer.MIN_VALUE + 3 * n; i > Integer.MIN_VALUE; i -= 3) hash = hash * 31 + i;
        return sum + hash;
    }

    static long round(Random random, int n) {
        int[] a = new int[n], room = new int[n + 80];
        long[] l = new long[n];
        byte[] b = new byte[n], bytes = new byte[n + 80];
        short[] s = new short[n];
        char[] c = new char[n];
        float[] f = new float[n];
        double[] d = new double[n];
        for (int i = 0; i < n; i++) {
            d[i] = l[i] = random.nextLong();
            f[i] = a[i] = room[i] = (int) l[i];
            s[i] = (short) (c[i] = (char) (l[i] >> 32));
            b[i] = bytes[i] = (byte) (l[i] >> 50);
        }
        long sum = gathered(a, l, f) + edges(n);
        shifted(room, random.nextInt(20), random.nextBoolean() ? room : room.clone(), 10, n);
        storeThenLoad(bytes, bytes, b, random.nextInt(80), n);
        scaled(room, random.nextBoolean() ? room : room.clone(), random.nextInt(room.length));
        backwards(room, random.nextInt(20), random.nextBoolean() ? room : room.clone(), 10, n);
        sum += searched(a.clone(), n & 63);
        prefix(room);
        narrow(b, s, c, a);
        wide(l, a, b, random.nextInt());
        real(f, d, a);
        return sum * 31 + Arrays.deepHashCode(new Object[] {a, room, l, b, bytes, s, c, f, d});
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int pass = 0; pass < 12; pass++) {
            long sum = 0;
            for (int n = 140; n >= 0; n--) sum = sum * 31 + round(random, n);
            System.out.println(sum);
        }
        System.out.println(round(random, 70_001)); // longer than the stretch between two polls
    }
}
