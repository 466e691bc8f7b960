// Accesses through handles and to several arrays at one position, whose constants and scales go into the instruction.
import java.lang.invoke.*;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.atomic.*;

public class ScaledAccesses {
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class), LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};

    // The base is negative at times, though no index is.
    static long ahead(int[] ints, long[] longs, byte[] bytes, String wide, int base) {
        INTS.setRelease(ints, base + 3, (int) INTS.getAcquire(ints, base + 4) + base);
        LONGS.getAndAdd(longs, base + 3 + 2, 1L << base);
        VIEW.set(bytes, base + 5, (int) VIEW.get(bytes, base + 3) * 31 + 7);
        return wide.charAt(base + 3) + (long) LONGS.getVolatile(longs, base + 4);
    }

    static int behind(AtomicIntegerArray counts, AtomicReferenceArray<String> names, int end) {
        names.compareAndSet(end - 2, names.get(end - 2), "n" + end);
        return counts.addAndGet(end - 1, end) + counts.get(end - 3) + names.get(end - 2).length();
    }

    static void together(int[] a, int[] b, long[] c, Object[] d, Object[] e, int i) {
        a[i] += b[i] * TABLE[i] + b[i + 1];
        c[i] ^= (long) a[i] << b[i];
        d[i] = e[i];
        e[i] = new int[] {a[i]};
    }

    public static void main(String[] args) {
        int[] ints = TABLE.clone(), others = TABLE.clone();
        long[] longs = new long[16];
        byte[] bytes = new byte[24];
        Object[] older = new Object[16], newer = new Object[16];
        var counts = new AtomicIntegerArray(16);
        var names = new AtomicReferenceArray<String>(16);
        long sum = 0;
        for (int round = 0; round < 400_000; round++) {
            if (round == 200_000) System.gc();
            sum += ahead(ints, longs, bytes, "αβγδεζηθικλμνξοπ", round % 13 - 3) + behind(counts, names, round % 14 + 3);
            together(others, ints, longs, older, newer, round % 15);
        }
        System.out.println(sum + " " + counts + " " + names);
        System.out.println(Arrays.deepToString(new Object[] {ints, others, longs, bytes, older, newer}));
    }
}
