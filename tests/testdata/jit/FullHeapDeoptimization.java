// Compiled code that removed a locked object leaves for the interpreter while there is no room to make that object.
// flags: -Xmx12m -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,*::fillIf
// stress: 1000000
public class FullHeapDeoptimization {
    static class Pair { long a, b, c, d, e, f, g, h; }
    record Link(Link next, long[] ballast) {}

    static Link hoard;
    static final Object SHARED = new Object();

    static long work(boolean fill) {
        Pair pair = new Pair();
        synchronized (SHARED) {
            synchronized (pair) {
                pair.a = 7;
                fillIf(fill);
                if (fill) pair.b = 1; // never seen before, so this leaves the compiled code
                return pair.a + pair.b;
            }
        }
    }

    static void fillIf(boolean fill) {
        for (int size = 1 << 16; fill; size /= 16) {
            Link before = hoard;
            try {
                while (true) hoard = new Link(hoard, new long[size]);
            } catch (OutOfMemoryError e) {
                fill = size > 0 || hoard != before; // until not even the smallest piece fits
            }
        }
    }

    public static void main(String[] args) {
        fillIf(true);
        hoard = null;
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += work(false);
        try {
            work(true);
        } catch (OutOfMemoryError e) {
            // either outcome is right
        }
        hoard = null;
        System.out.println(sum + ", still locked: " + Thread.holdsLock(SHARED));
    }
}
