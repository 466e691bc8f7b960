// jdk: 25
// StackWalker's batches and options, deep traces, traces of unloadable classes, and scoped values after an overflow.
// stress: 1000
import module java.base;
import java.lang.StackWalker.Option;

public class WalkModes {
    static final ScopedValue<String> NAME = ScopedValue.newInstance();

    public static class Guest implements Supplier<Throwable> {
        public Throwable get() { return new Throwable(); }
    }

    static <T> T below(int depth, Supplier<T> body) {
        Supplier<T> next = () -> below(depth - 1, body);
        return depth == 0 ? body.get() : next.get();
    }

    static long count(Option... options) { return StackWalker.getInstance(Set.of(options)).walk(Stream::count); }

    static Throwable fromOwnLoader() throws Exception {
        URL[] path = {WalkModes.class.getProtectionDomain().getCodeSource().getLocation()};
        try (var loader = new URLClassLoader("guests", path, null)) {
            return (Throwable) ((Supplier<?>) loader.loadClass("WalkModes$Guest").getConstructor().newInstance()).get();
        }
    }

    static void overflow() { overflow(); }

    public static void main(String[] args) throws Throwable {
        for (int depth : new int[] {0, 1, 2, 3, 9, 10, 11, 200}) {
            System.out.println(below(depth, () -> count() + " " + count(Option.SHOW_HIDDEN_FRAMES) + " " + count(Option.DROP_METHOD_INFO)));
        }
        // A walk may go on from deeper in the stack than it began, and another may run meanwhile.
        System.out.println(below(20, () -> StackWalker.getInstance().<List<Long>>walk(s -> s.map(f -> below(3, () -> f.getLineNumber() + count() % 1)).toList())));
        System.out.println(below(600, () -> new Error().getStackTrace().length));

        Throwable kept = fromOwnLoader();
        System.gc();
        System.out.println(kept.getStackTrace()[0]);

        MethodHandle length = MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class));
        try { int _ = (int) length.invokeExact((String) null); } catch (NullPointerException e) { System.out.println(e + " " + e.getStackTrace()[0]); }
        System.out.println(((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass());

        ScopedValue.where(NAME, "outer").run(() -> {
            try { ScopedValue.where(NAME, "inner").run(WalkModes::overflow); } catch (StackOverflowError e) { System.out.println(NAME.get()); }
        });
        Thread.ofVirtual().start(() -> System.out.println(StackWalker.getInstance().<String>walk(s -> s.findFirst().get().getMethodName()))).join();
    }
}
