// A class lives while its loader, an instance or an active frame does, and no longer.
// javac: -XDstringConcat=inline
// flags: -Xmx32m
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;

public class Unloading {
    public static class Plugin implements Runnable {
        static final byte[] BALLAST = new byte[1 << 20];
        public void run() { System.gc(); System.out.println("running " + BALLAST.length); }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static Runnable instance;

    static WeakReference<Class<?>> instantiate(Class<?> c) throws Exception {
        @SuppressWarnings("deprecation") Object made = c.newInstance();
        instance = (Runnable) made;
        return new WeakReference<>(c);
    }

    static boolean unloaded(WeakReference<Class<?>> c) throws InterruptedException {
        for (int n = 0; n < 3 && !c.refersTo(null); n++) { System.gc(); Thread.sleep(1); }
        return c.refersTo(null);
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Unloading.class.getResourceAsStream("Unloading$Plugin.class").readAllBytes();
        var plugin = instantiate(new Loader().define(bytes));
        System.out.println("with an instance " + unloaded(plugin));
        instance.run();
        instance = null;
        System.out.println("without " + unloaded(plugin));

        var lookup = MethodHandles.lookup();
        var weak = new WeakReference<Class<?>>(lookup.defineHiddenClass(bytes, true).lookupClass());
        var strong = new WeakReference<Class<?>>(lookup.defineHiddenClass(bytes, true, MethodHandles.Lookup.ClassOption.STRONG).lookupClass());
        System.out.println("hidden " + unloaded(weak) + ", strong hidden " + unloaded(strong));

        // These statics are twice the heap.
        for (int n = 0; n < 64; n++) lookup.ensureInitialized(new Loader().define(bytes));
        System.out.println("survived");
    }
}
