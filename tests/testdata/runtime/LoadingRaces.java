// Threads race to load, initialize, call and drop the same classes, while others intern strings and collect.
// stress: 3000
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

public class LoadingRaces {
    public static class Base {
        static final AtomicInteger initializations = new AtomicInteger();
        static { initializations.incrementAndGet(); }
    }

    public static class Plugin extends Base implements IntUnaryOperator {
        record Pair(int a, String b) {}

        @Override public int applyAsInt(int n) {
            Supplier<Pair[][]> make = () -> new Pair[][] {{new Pair(n, ("name" + n % 3).intern())}};
            Pair pair = make.get()[0][0];
            return pair.a() + (pair.b() == "name1" ? 100 : 0) + initializations.get();
        }
    }

    static class Loader extends ClassLoader {
        static { registerAsParallelCapable(); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("LoadingRaces")) return super.loadClass(name, resolve);
            synchronized (getClassLoadingLock(name)) {
                if (findLoadedClass(name) instanceof Class<?> known) return known;
                try (var in = getResourceAsStream(name + ".class")) {
                    byte[] bytes = in.readAllBytes();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (java.io.IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        try (var pool = Executors.newFixedThreadPool(4)) {
            for (int round = 0; round < 60; round++) {
                var loader = new Loader();
                var tasks = new ArrayList<Callable<Integer>>();
                for (int i = 0; i < 4; i++) {
                    int n = round + i;
                    tasks.add(() -> {
                        Class<?> plugin = Class.forName("LoadingRaces$Plugin", n % 2 == 0, loader);
                        Object made = n % 3 == 0 ? plugin.getConstructor().newInstance() : construct(plugin);
                        if (n % 16 == 0) System.gc();
                        return ((IntUnaryOperator) made).applyAsInt(n);
                    });
                }
                for (var result : pool.invokeAll(tasks)) sum += result.get();
            }
        }
        System.out.println(sum);
    }

    static Object construct(Class<?> c) {
        try {
            return MethodHandles.publicLookup().findConstructor(c, MethodType.methodType(void.class)).invoke();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
