// Frames, lines and hidden frames, in stack traces and for StackWalker.
// javac: -XDstringConcat=inline
import java.lang.StackWalker.Option;
import java.util.*;

public class StackTraces {
    static class Custom extends RuntimeException {
        Custom() { this(true); }
        Custom(boolean traced) { super("custom", null, true, traced); }
    }
    static class Initialized { static final Throwable TRACE = new Custom(); }
    static class Callee { static Class<?> caller() { return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass(); } }

    final Throwable made = new Throwable("in a constructor");

    public static void walk() {
        new Custom().printStackTrace(System.out);
        StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).forEach(frame -> System.out.println(
                frame + " " + frame.getDeclaringClass() + " " + frame.getDescriptor() + " " + frame.getByteCodeIndex() + " " + frame.isNativeMethod()));
        System.out.println(StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES).<Boolean>walk(s -> s.anyMatch(f -> f.getMethodName().equals("invoke"))));
    }

    static long count(int depth) { return depth > 0 ? count(depth - 1) : StackWalker.getInstance().walk(frames -> frames.count()); }

    public static void main(String[] args) throws Exception {
        new StackTraces().made.printStackTrace(System.out);
        Initialized.TRACE.printStackTrace(System.out);
        System.out.println(new Custom(false).getStackTrace().length + " " + Callee.caller() + " " + count(100));
        Optional.of(1).ifPresent(_ -> {
            try { StackTraces.class.getMethod("walk").invoke(null); } catch (ReflectiveOperationException e) { throw new Error(e); }
        });
        try { Class.forName("Gone"); } catch (ClassNotFoundException e) { e.printStackTrace(System.out); }
        try { System.arraycopy(args, 0, args, 0, 1); } catch (RuntimeException e) { System.out.println(Arrays.toString(e.getStackTrace())); }
        System.out.println(Arrays.toString(Initialized.TRACE.fillInStackTrace().getStackTrace()));
        System.out.println(Arrays.toString(Thread.currentThread().getStackTrace()));
    }
}
