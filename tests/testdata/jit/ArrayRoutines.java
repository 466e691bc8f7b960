// stress: 20000
import java.nio.ByteBuffer;
import java.lang.foreign.*;
import java.util.*;

/** The methods on arrays that compiled code has routines for, at every short length and where they fall back. */
public class ArrayRoutines {
    static final Random random = new Random(1);
    static long sum;

    static void see(long value) {
        sum = sum * 1_000_003 + value;
    }

    static void copy(Object from, int i, Object to, int j, int n) {
        try {
            System.arraycopy(from, i, to, j, n);
        } catch (RuntimeException e) {
            see(e.toString().hashCode());
        }
    }

    static void primitives(int n) {
        byte[] b = new byte[n];
        random.nextBytes(b);
        char[] c = new char[n];
        short[] s = new short[n];
        int[] i = new int[n];
        long[] l = new long[n];
        double[] d = new double[n];
        for (int k = 0; k < n; k++) {
            d[k] = l[k] = (long) (i[k] = (s[k] = (short) (c[k] = (char) (b[k] * 251))) * 65599) << 20;
        }
        int from = random.nextInt(9), to = random.nextInt(9), count = n - random.nextInt(12);
        for (Object array : new Object[] {b, c, s, i, l, d}) {
            copy(array, from, array, to, count);
        }
        copy(b, 0, c, 0, 1);
        copy(null, 0, c, 0, 1);

        byte[] b2 = b.clone();
        char[] c2 = c.clone();
        long[] l2 = l.clone();
        double[] d2 = d.clone();
        try {
            Arrays.fill(b2, n / 2 + from, n - to, (byte) -n);
            Arrays.fill(c2, n / 2, n - to, (char) -n);
            Arrays.fill(l2, n - from, n, -1L << n);
            Arrays.fill(d2, from, n + to / 8, -0.0);
        } catch (RuntimeException e) {
            see(e.toString().hashCode());
        }
        see(Arrays.mismatch(b, b2) + 7 * Arrays.mismatch(c, c2) + 49 * Arrays.mismatch(l, l2) + 343 * Arrays.mismatch(d, d2));
        see(Arrays.compareUnsigned(b, b2) + Arrays.compare(c, c2));
        see((Arrays.equals(b, b2) ? 1 : 0) + (Arrays.equals(c, c2) ? 2 : 0) + (Arrays.equals(l, l2) ? 4 : 0) + (Arrays.equals(i, null) ? 8 : 0));
        see(Arrays.hashCode(b2) + Arrays.hashCode(c2) + Arrays.hashCode(s) + Arrays.hashCode(i) + Arrays.hashCode(l2) + Arrays.hashCode(d2));
        float[] f = new float[n];
        Arrays.fill(f, n / 3f);
        Arrays.fill(s, (short) -n);
        see(Arrays.hashCode(f) + Arrays.hashCode(s));
    }

    /** Survives collections, so that copies into it need the write barrier. */
    static final Number[] old = new Number[3000];

    static void references(int n) {
        Object[] young = new Object[n];
        for (int k = 0; k < n; k++) {
            young[k] = k % 5 == 0 ? null : (Object) (1000L * n + k);
        }
        copy(young, 0, old, random.nextInt(old.length), n);
        copy(Arrays.copyOf(young, n, Long[].class), 0, old, random.nextInt(old.length), n);
        copy(old, n, old, 2 * n, n);
        if (n > 0) {
            young[random.nextInt(n)] = "not a number";
        }
        copy(young, 0, old, n, n);
        Comparable<?>[] comparables = new Comparable<?>[n];
        copy(young, 0, comparables, 0, n);
        see(Arrays.hashCode(comparables) + (n % 50 == 0 ? Arrays.hashCode(old) : 0));
    }

    static final ByteBuffer direct = ByteBuffer.allocateDirect(1000);

    static void raw(int n) {
        byte[] bytes = new byte[n];
        random.nextBytes(bytes);
        direct.put(n % 7, bytes);
        MemorySegment.ofBuffer(direct).asSlice(n / 2, n).fill((byte) n);
        see(direct.slice(n % 7, n).mismatch(ByteBuffer.wrap(bytes)));
        direct.get(3, bytes);
        see(Arrays.hashCode(bytes));
    }

    public static void main(String[] args) {
        System.gc();
        for (int round = 0; round < 8; round++) {
            for (int n = 0; n < 300; n++) {
                primitives(n);
                references(n);
                raw(n);
            }
            System.out.println(sum);
        }
        int[] huge = new int[600_000];
        Arrays.fill(huge, 3);
        huge[599_000] = 4;
        int[] twin = huge.clone();
        copy(huge, 0, huge, 5, huge.length - 5);
        System.out.println(Arrays.hashCode(huge) + " " + Arrays.mismatch(huge, twin) + " " + Arrays.equals(huge, twin));
    }
}
