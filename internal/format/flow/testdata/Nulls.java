import java.io.InputStream;
import java.util.function.Supplier;

/** Each static method whose name starts with "fail" throws; main prints its name, the bci and HotSpot's message. */
public class Nulls {
    static Nulls shared;
    static int[][] grid = new int[300][];
    Nulls next;
    Nulls[] all;
    long wide;
    int index;

    Nulls loop() { next = this; all = new Nulls[] {this, null}; return this; }
    static Nulls none(String s, Object[] o, StringBuilder b, long n) { return null; }
    static int one() { return 1; }
    void take(long a, double b, String c) {}

    static void failParameter(long n, Nulls p) { p.take(n, 2, "c"); }
    static void failChangedParameter(long n, Nulls p) { p = shared; p.wide = n; }
    static void failLaterChangedParameter(long n, Nulls p) { do { p.index++; p = shared; } while (n > 0); }
    static void failMaybeChangedParameter(long n, Nulls p) { if (n > 0) p = shared; p.index = 1; }
    static void failElseChangedParameter(long n, Nulls p) { if (n > 0) p = shared; else n++; p.index = 1; }
    static void failLocal(long n, Nulls p) { String s = null; s.length(); }
    static void failStatic(long n, Nulls p) { n = shared.wide; }
    static void failChain(long n, Nulls p) { new Nulls().next.next = p; }
    static void failLongChain(long n, Nulls p) { p = new Nulls().loop(); p.next.next.next.next.next.all[1].hashCode(); }
    static void failDeepArrays(long n, Nulls p) { int[][][][][][][] a = new int[1][1][1][1][1][1][]; a[0][0][0][0][0][0][0]++; }
    static void failResult(long n, Nulls p) { none("", null, null, n).index = 1; }
    static void failResultField(long n, Nulls p) { new Nulls().loop().all[one()].index = 1; }
    static void failConstantIndex(long n, Nulls p) { grid[200][0] = 1; }
    static void failComputedIndex(long n, Nulls p) { n = grid[(int) n + 1].length; }
    static void failNestedIndex(long n, Nulls p) { int[] a = {1}; int i = 0; n = grid[a[i]][0]; }
    static void failUnknownArray(long n, Nulls p) { (new int[1][])[0][0] = 1; }
    static void failUnknownObject(long n, Nulls p) { (n > 0 ? p : new Nulls()).next.index = 1; }
    static void failCast(long n, Nulls p) { Object o = p; ((String) o).isEmpty(); }
    static void failEither(long n, Nulls p) { (n > 0 ? p : shared).index = 1; }
    static void failThrow(long n, Nulls p) { throw null; }
    static void failLock(long n, Nulls p) { synchronized (p) { n++; } }
    static void failBytes(long n, Nulls p) { boolean[] b = null; b[0] = true; }
    static void failDoubles(long n, Nulls p) { double[] d = null; d[0] += 1; }
    static void failInterface(long n, Nulls p) { Supplier<InputStream> s = () -> null; s.get().markSupported(); }
    static void failInHandler(long n, Nulls p) { try { throw new Error(); } catch (Error e) { p.index = 1; } }
    static void failInSwitch(long n, Nulls p) { switch ((int) n) { case 1: p = shared; break; case 0: p.index = 1; } }
    static void failThis(long n, Nulls p) { new Nulls().viaThis(); }
    static void failExplicit(long n, Nulls p) { throw new NullPointerException(); }
    void viaThis() { next.index = 1; }

    public static void main(String[] args) throws Exception {
        var trace = Throwable.class.getDeclaredField("backtrace");
        trace.setAccessible(true);
        for (var m : Nulls.class.getDeclaredMethods()) {
            if (!m.getName().startsWith("fail")) continue;
            try {
                m.invoke(null, 0L, null);
            } catch (java.lang.reflect.InvocationTargetException wrapper) {
                Throwable e = wrapper.getCause();
                int bci = ((int[]) ((Object[]) trace.get(e))[1])[0] >>> 16;
                System.out.println(e.getStackTrace()[0].getMethodName() + " " + bci + " " + e.getMessage());
            }
        }
    }
}
