// javac: -XDstringConcat=inline
import java.util.*;
import java.util.function.*;

/** The loader of one mutant. Its nested classes are the originals: each stands alone, and uses every kind of bytecode that it can. */
public class Seeds extends ClassLoader {
    /** A mutant sees nothing that could reach outside the heap. */
    static final Set<String> VISIBLE = Set.of(("Object String StringBuilder CharSequence Number Integer Long Double Math Comparable Iterable "
            + "Cloneable Runnable Record Throwable Error Exception RuntimeException ArithmeticException ClassCastException StackOverflowError "
            + "NullPointerException IndexOutOfBoundsException IllegalArgumentException IllegalStateException Serializable Arrays Objects List "
            + "ArrayList Iterator Comparator IntUnaryOperator Supplier LambdaMetafactory ObjectMethods MethodHandles$Lookup MethodHandle "
            + "MethodType CallSite TypeDescriptor").split(" "));

    @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.") && VISIBLE.contains(name.substring(name.lastIndexOf('.') + 1))) return Class.forName(name, false, null);
        throw new ClassNotFoundException(name);
    }

    static class Numbers {
        static long mix(int a, long b, float c, double d) {
            for (int i = 0; i < 9; i++) {
                a = (a * 31 + i ^ a >>> 3) % 1009 - (a << i) / (i + 1) | (byte) a & (char) b + (short) c;
                b = -b * 7 + (b >> 5 & 0xffffffffffL | b << 9 ^ b >>> 60) / 3 % 1000003 - (long) d + (long) c;
                c = c < a || c > 1e9f ? c * 2f + a - b : -c / 3 % 5 + (float) d;
                d = d >= b && d <= 1e99 ? d / 2 - c : -d % 7.5 * a + b + (int) d;
                if (b == a) break;
            }
            return b + a;
        }

        static int choose(int a, String s) {
            switch (a) { case 1: a += 300; case 2: a--; break; case 3: a *= 2; case 4: return -a; default: a += 40000; }
            switch (a) { case -5: return 1; case 1000: a = 2; case 40003: a++; }
            switch (s) { case "text": return a; case "other": return 0; default: return s.length(); }
        }

        static int recurse(int n, long sum) { return n <= 0 ? (int) sum : recurse(n - 1, sum + n) + 1; }
    }

    static class Tables {
        static Object fill(int n, int[] ints, Object o) {
            byte[] b = new byte[n]; char[] c = new char[n]; short[] s = new short[n]; long[] l = new long[n];
            float[] f = new float[n]; double[] d = new double[n]; boolean[] z = new boolean[n];
            Object[][] grid = new Object[n][n + 1];
            String[] names = new String[n];
            for (int i = 0; i < n; i++) {
                b[i] += ints[i]++; c[i] = (char) b[i]; s[i] -= c[i]; l[i] = l[n - 1 - i]++ + s[i];
                f[i] = l[i]; d[i] = d[0] += f[i]; z[i] = !z[0] & d[i] > 0;
                grid[i][i] = i % 2 == 0 ? o : names;
                grid[i][n] = grid[0][0] instanceof String text ? names[i] = text + i : ints.clone();
            }
            return z[0] ? grid : ((int[]) grid[1][n]).length + names[0];
        }
    }

    static class Nodes implements Comparable<Object>, Cloneable {
        static Nodes last;
        static volatile long made;
        Nodes next; Object item; int count; byte small; double weight; volatile long stamp; final String name;

        Nodes(String name, int count) { this.name = name; this.count = count; next = last; last = made % 8 == 0 ? null : this; stamp = made++; }

        @Override public int compareTo(Object o) { return count - ((Nodes) o).count; }

        private Nodes grow(Object o) {
            Nodes n = new Nodes(count > 2 ? name : o.toString(), count + small++);
            n.item = item = o == this ? new long[] {stamp++} : o;
            n.weight += weight += 0.5;
            return n;
        }

        String walk(Object o) throws Exception {
            List<Comparable<Object>> all = new ArrayList<>();
            for (Nodes n = (Nodes) super.clone(); all.size() < 4; n = n.grow(n.next == null ? o : n)) all.add(n);
            StringBuilder text = new StringBuilder();
            for (Comparable<Object> c : all) text.append(c.compareTo(this)).append(((Nodes) c).weight).append(((Nodes) c).item != null);
            return text.toString();
        }
    }

    static class Guards extends RuntimeException {
        int depth;

        Guards(int depth) { super(depth > 0 ? "deep" : null, null, false, false); this.depth = depth; }

        synchronized Object guard(Object lock, int n) {
            Object result = null;
            for (long i = 0; i < n; i++) {
                try {
                    synchronized (lock) {
                        if (i == 1) throw new Guards(depth + 1);
                        result = new int[(int) (6 / i)];
                    }
                } catch (Guards e) {
                    result = e.depth > 9 ? e : lock;
                } catch (ArithmeticException | ClassCastException e) {
                    result = e.getMessage();
                } finally {
                    depth += String.valueOf(result).isEmpty() ? 0 : 1;
                }
            }
            return result;
        }

        static synchronized double fail(double d, Object o) {
            try { return (Integer) o + d; } finally { if (d < 0) throw new Guards(0); }
        }
    }

    record Points(int x, String label) {
        static String lambdas(int n, String s) {
            IntUnaryOperator add = i -> i + n;
            Supplier<Object> make = () -> new Points(add.applyAsInt(2), s);
            return make.get().equals(make.get()) ? s : null;
        }
    }
}
