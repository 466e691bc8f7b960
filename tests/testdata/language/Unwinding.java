// Handlers, finally blocks, resources and monitors on the way out, and the messages of casts.
// javac: -XDstringConcat=inline
public class Unwinding {
    record Resource(String name) implements AutoCloseable {
        public void close() { throw new IllegalStateException(name); }
    }

    static class Plain {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static native void unbound(int[] argument);

    static synchronized long deep(int depth, long kept) {
        try {
            if (depth == 0) throw new UnsupportedOperationException("bottom");
            return kept + deep(depth - 1, kept * 2);
        } catch (ArithmeticException wrongType) {
            return -1;
        } finally {
            System.out.print(kept + " ");
        }
    }

    @SuppressWarnings("finally")
    static int overridden() {
        try { throw new Error(); } finally { return 2; }
    }

    public static void main(String[] args) throws Exception {
        double local = 1.5;
        try {
            synchronized (args) { local += 7 + deep(4, 1); }
        } catch (IllegalStateException | UnsupportedOperationException e) {
            System.out.println(e + " " + local + " " + Thread.holdsLock(args) + " " + Thread.holdsLock(Unwinding.class) + " " + overridden());
        }
        try (var _ = new Resource("first"); var _ = new Resource("second")) {
            throw new Exception("body", new Error("cause"));
        } catch (Exception e) {
            System.out.println(e + " " + e.getCause() + " " + java.util.Arrays.toString(e.getSuppressed()));
        }
        try {
            try { throw new Error("inner"); } catch (Error e) { throw new RuntimeException(e); } finally { System.out.println("finally"); }
        } catch (RuntimeException e) {
            System.out.println(e);
        }
        for (Object value : new Object[] {null, "text", new Plain(), new int[0], new Plain[0], new java.sql.Date(0)}) {
            try { System.out.println((Runnable) value); } catch (ClassCastException e) { System.out.println(e.getMessage()); }
        }
        try { System.out.println((Plain) (Object) new Resource("")); } catch (ClassCastException e) { System.out.println(e.getMessage()); }
        try { new Plain().copy(); } catch (CloneNotSupportedException e) { System.out.println(e); }
        try { unbound(null); } catch (UnsatisfiedLinkError e) { System.out.println(e); }
        int caught = 0;
        for (int n = 0; n < 5000; n++) {
            try { caught += 1 / (n & 1); } catch (ArithmeticException e) { caught += 10; }
        }
        System.out.println(caught);
    }
}
