// StackOverflowError can be caught again and again, leaves no monitor held, and crosses native frames.
// javac: -XDstringConcat=inline
// flags: -Xss512k
import java.lang.reflect.InvocationTargetException;

public class DeepRecursion {
    static int depth, unwound;

    static void plain() { depth++; plain(); }

    static long wide(long a, long b, long c, long d, Object kept) { return wide(b, c, d, a, new int[1]) + kept.hashCode(); }

    static synchronized void locked(Object lock) {
        depth++;
        try { synchronized (lock) { locked(lock); } } finally { unwound++; }
    }

    public static void reflective() throws Throwable {
        try { DeepRecursion.class.getMethod("reflective").invoke(null); } catch (InvocationTargetException e) { throw e.getCause(); }
    }

    /** Class.forName calls back into this loader through the VM. */
    static class Recursive extends ClassLoader {
        @Override public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name, false, new Recursive()); }
    }

    static int depthWith(long stackSize) throws InterruptedException {
        depth = 0;
        Thread thread = new Thread(null, () -> { try { plain(); } catch (StackOverflowError expected) {} }, "deep", stackSize);
        thread.start();
        thread.join();
        return depth;
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < 3; round++) {
            depth = 0;
            try { plain(); } catch (StackOverflowError e) {
                System.out.println(e + " " + (depth > 2000) + " " + e.getStackTrace().length + " " + e.getStackTrace()[5]);
            }
        }
        try { wide(1, 2, 3, 4, args); } catch (StackOverflowError e) { System.out.println("wide"); }
        depth = 0;
        try { locked(args); } catch (StackOverflowError e) {
            System.out.println((depth == unwound) + " " + Thread.holdsLock(args) + " " + Thread.holdsLock(DeepRecursion.class));
        }
        new InvocationTargetException(null); // Its first use must not be at the stack's end.
        try { reflective(); } catch (StackOverflowError e) { System.out.println("reflective"); }
        try { new Recursive().loadClass("Gone"); } catch (StackOverflowError e) { System.out.println("loader"); }
        System.out.println(depthWith(4 << 20) > 4 * depthWith(256 << 10));
    }
}
