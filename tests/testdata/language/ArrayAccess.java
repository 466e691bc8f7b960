// Arrays of every kind: creation, bounds, store checks, casts, cloning and copying.
// javac: -XDstringConcat=inline
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;

public class ArrayAccess {
    static Object fail(int which) {
        Object[] strings = new String[2];
        int[] ints = new int[3];
        int minus = -1;
        switch (which) {
            case 0: return ints[3];
            case 1: return ints[minus];
            case 2: return (new long[0])[Integer.MIN_VALUE] = 1;
            case 3: return strings[2] = 1;
            case 4: return strings[0] = 1;
            case 5: return ((Object[]) new int[1][])[0] = new long[0];
            case 6: return new byte[minus];
            case 7: return new String[minus];
            case 8: return new int[0][minus];
            case 9: return new long[Integer.MAX_VALUE];
            case 10: return (Integer[]) strings;
            case 11: return (long[]) (Object) ints;
            case 12: System.arraycopy(ints, 2, ints, 0, 2); break;
            case 13: System.arraycopy(ints, 0, ints, minus, 1); break;
            case 14: System.arraycopy(strings, 0, strings, 0, minus); break;
            case 15: System.arraycopy(strings, 0, strings, 1, Integer.MAX_VALUE); break;
            case 16: System.arraycopy(ints, 0, new long[3], 0, 0); break;
            case 17: System.arraycopy(ints, 0, strings, 0, 1); break;
            case 18: System.arraycopy("text", 0, ints, 0, 1); break;
            case 19: System.arraycopy(ints, 0, null, 0, 0); break;
            case 20: return Array.getInt(new long[1], 0);
            case 21: return Array.newInstance(int.class, minus);
            default: return Array.getLength("text");
        }
        return "no exception";
    }

    public static void main(String[] args) {
        boolean[] z = {false, true}; byte[] b = {-128, 127}; char[] c = {0xffff, 1}; short[] s = {-32768, 1};
        int[] i = {-1, 2}; long[] j = {1L << 63, 3}; float[] f = {-0f, 4}; double[] d = {0.1, 5};
        System.out.println(z[1] + " " + b[0] + " " + (int) c[0] + " " + s[0] + " " + i[0] + " " + j[0] + " " + f[0] + " " + d[0]);
        Object[] all = {z.clone(), b.clone(), c.clone(), s.clone(), i.clone(), j.clone(), f.clone(), d.clone(),
            new int[2][3][1], new String[2][0][4], new Runnable[1][], new String[] {"a"}.clone()};
        for (Object array : all) {
            System.out.println(array.getClass().getName() + " " + Array.getLength(array) + " " + (array instanceof Object[]) + (array instanceof Object[][])
                    + (array instanceof Cloneable) + (array instanceof Serializable[]) + (array instanceof CharSequence[]) + (array instanceof int[]));
        }
        System.out.println(Arrays.deepToString(Arrays.copyOfRange(all, 3, all.length)));

        int[] overlap = {1, 2, 3, 4, 5, 6};
        System.arraycopy(overlap, 0, overlap, 1, 4);
        System.arraycopy(overlap, 3, overlap, 2, 3);
        System.out.println(Arrays.toString(overlap) + " " + Arrays.mismatch(new byte[40], new byte[41]) + " " + Arrays.hashCode(overlap));
        String[] partial = new String[4];
        try {
            System.arraycopy(new Object[] {"a", null, 1, "d"}, 0, partial, 0, 4);
        } catch (ArrayStoreException e) {
            System.out.println(Arrays.toString(partial) + " " + e.getMessage());
        }
        for (int which = 0; which <= 22; which++) {
            try { System.out.println(which + " " + fail(which)); } catch (Throwable e) { System.out.println(which + " " + e); }
        }
    }
}
