import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.security.SecureRandom;
import java.util.*;
import java.util.concurrent.*;
import java.util.random.*;

/** State for the tests of snapshots. */
public class Warm {
    static int counter;
    static Object held;

    public static int next() { return ++counter; }
    public static void hold(InputStream o) { held = o; }

    public static class Shape { public int sides() { return 3; } }
    public static class Square extends Shape { @Override public int sides() { return 4; } }

    public static long sum(Shape shape, int times) {
        long sum = 0;
        for (int i = 0; i < times; i++) sum += shape.sides();
        return sum;
    }

    static final Map<String, RandomGenerator> generators = new TreeMap<>();
    static SplittableRandom splittable, seededSplittable;

    public static void makeGenerators() throws Exception {
        generators.put("Random", new Random());
        generators.put("subclass", new Random() {});
        generators.put("SecureRandom", new SecureRandom());
        generators.put("SHA1PRNG", SecureRandom.getInstance("SHA1PRNG"));
        generators.put("DRBG", SecureRandom.getInstance("DRBG"));
        generators.put("seeded Random", new Random(7));
        for (Random later : List.of(new Random(), SecureRandom.getInstance("SHA1PRNG"))) {
            later.setSeed(7);
            generators.put("seeded later " + later.getClass().getSimpleName(), later);
        }
        SecureRandom fromEntropy = SecureRandom.getInstance("SHA1PRNG");
        fromEntropy.setSeed(SecureRandom.getSeed(20));
        generators.put("SHA1PRNG from entropy", fromEntropy);
        generators.put("SecureRandom with a seed", new SecureRandom(new byte[] {1, 2, 3}));
        for (String name : List.of("SplittableRandom", "L32X64MixRandom", "L64X128MixRandom", "L64X128StarStarRandom", "L64X256MixRandom",
                "L64X1024MixRandom", "L128X128MixRandom", "L128X256MixRandom", "L128X1024MixRandom", "Xoroshiro128PlusPlus", "Xoshiro256PlusPlus")) {
            RandomGeneratorFactory<RandomGenerator> factory = RandomGeneratorFactory.of(name);
            generators.put("made " + name, factory.create());
            generators.put("child of " + name, childOf(factory.create()));
            generators.put("seeded child of " + name, childOf(factory.create(7)));
        }
        splittable = new SplittableRandom();
        seededSplittable = new SplittableRandom(7);
        draw();
    }

    static RandomGenerator childOf(RandomGenerator parent) {
        return parent instanceof RandomGenerator.SplittableGenerator s ? s.split() : ((RandomGenerator.JumpableGenerator) parent).copyAndJump();
    }

    /** One line for each source: its name, a colon, and what it gives next. */
    public static String draw() throws Exception {
        Map<String, Object> drawn = new TreeMap<>();
        generators.forEach((name, generator) -> drawn.put(name, generator.nextLong()));
        drawn.put("Gaussian", generators.get("Random").nextGaussian());
        drawn.put("Math.random", Math.random());
        drawn.put("new Random", new Random().nextLong());
        drawn.put("new SplittableRandom", new SplittableRandom().nextLong());
        drawn.put("ThreadLocalRandom", ThreadLocalRandom.current().nextLong());
        drawn.put("ThreadLocalRandom of a saved thread", worker.submit(() -> ThreadLocalRandom.current().nextLong()).get());
        drawn.put("UID", new java.rmi.server.UID().toString().split(":")[0]);
        drawn.put("UUID", UUID.randomUUID());
        drawn.put("SplittableRandom", splittable.nextLong());
        drawn.put("seeded SplittableRandom", seededSplittable.nextLong());
        StringBuilder lines = new StringBuilder();
        drawn.forEach((name, value) -> lines.append(name + ":" + value + "\n"));
        return lines.toString();
    }

    static final ExecutorService worker = Executors.newSingleThreadExecutor();
    static final Object monitor = new Object();
    static final BlockingQueue<String> woken = new LinkedBlockingQueue<>();
    static Thread waiter, sleeper, virtual;

    public static void startThreads() throws Exception {
        waiter = Thread.ofPlatform().start(() -> {
            synchronized (monitor) {
                try { monitor.wait(); woken.add("notified"); } catch (InterruptedException e) { woken.add("wrong"); }
            }
        });
        Runnable sleep = () -> {
            try { Thread.sleep(Long.MAX_VALUE); } catch (InterruptedException e) { woken.add("interrupted"); }
        };
        sleeper = Thread.ofPlatform().daemon().start(sleep);
        virtual = Thread.ofVirtual().start(sleep);
        worker.submit(Warm::next).get();
    }

    public static String wakeThreads() throws Exception {
        String result = waiter.getState() + " " + sleeper.getState();
        System.gc();
        synchronized (monitor) { monitor.notify(); }
        result += " " + woken.take();
        for (Thread thread : List.of(sleeper, virtual)) {
            thread.interrupt();
            result += " " + woken.take();
            thread.join();
        }
        return result + " " + worker.submit(Warm::next).get();
    }

    public static void open(String what, String path) throws Exception {
        held = switch (what) {
            case "socket" -> new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            case "process" -> File.separatorChar == '/' ? new ProcessBuilder("sleep", "1000").inheritIO().start() : new ProcessBuilder("cmd").start();
            case "output" -> new FileOutputStream(path);
            case "input" -> new FileInputStream(path);
            case "spinner" -> Thread.ofPlatform().name("spinner").start(() -> { while (true) Thread.onSpinWait(); });
            default -> throw new IllegalArgumentException(what);
        };
    }

    public static int read() throws IOException { return ((InputStream) held).read(); }

    public static String[] temporaryFiles() throws IOException {
        return new String[] {File.createTempFile("warm", null).getPath(), Files.createTempFile("warm", null).toString()};
    }

    static Thread remembered;

    static Thread hook(String text) {
        Thread hook = new Thread(() -> System.out.println(text));
        Runtime.getRuntime().addShutdownHook(hook);
        return hook;
    }

    static class Library {
        static { hook("initializer"); }
        static void use() {
            if (remembered == null) remembered = hook("remembered");
        }
    }

    public static void run(String name, String file) {
        Library.use();
        hook(name);
        new File(file).deleteOnExit();
    }

    /** Leaves a key in memory that it frees, with a block that stays above it. The key itself is on no heap. */
    public static void useKey(int size) {
        try (var arena = java.lang.foreign.Arena.ofConfined()) {
            arena.allocate(size).fill((byte) 0xa7);
            held = java.nio.ByteBuffer.allocateDirect(size / 2);
        }
    }

    public static void keepVariable(String name) { held = System.getenv(name); }
    public static Object held() { return held; }

    public static String surroundings() {
        return String.join(" ", Locale.getDefault().toString(), TimeZone.getDefault().getID(), String.format("%.1f", 0.5));
    }

    static final java.util.concurrent.atomic.AtomicInteger ticks = new java.util.concurrent.atomic.AtomicInteger();
    static ScheduledFuture<?> ticking;

    public static void tickEvery(long millis) {
        ticking = Executors.newScheduledThreadPool(1).scheduleAtFixedRate(ticks::incrementAndGet, millis, millis, TimeUnit.MILLISECONDS);
    }

    /** When the next tick is due, by System.nanoTime. */
    public static long nextTick() { return System.nanoTime() + ticking.getDelay(TimeUnit.NANOSECONDS); }

    public static void spin() { while (true) Thread.onSpinWait(); }

    public static boolean survivesExhaustion() {
        try { return new long[1 << 28].length < 0; } catch (OutOfMemoryError e) { return true; }
    }
}
