// jdk: 25
// Unsafe on fields, arrays and off-heap memory, and closing a shared arena under its readers.
// javac: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// stress: 500
import module java.base;
import jdk.internal.misc.Unsafe;

public class RawMemory {
    static final Unsafe U = Unsafe.getUnsafe();
    static long shared = 5;
    byte small = 1;
    Object reference;
    static class Lazy { static { System.out.println("initialized"); } int preset = 9; }

    static void show(String what, Callable<Object> body) {
        try { System.out.println(what + ": " + body.call()); } catch (Throwable e) { System.out.println(what + ": " + e.getClass()); }
    }

    static String hex(long address, int size) {
        byte[] bytes = new byte[size];
        U.copyMemory(null, address, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, size);
        return HexFormat.of().formatHex(bytes);
    }

    public static void main(String[] args) throws Exception {
        RawMemory o = new RawMemory();
        long small = U.objectFieldOffset(RawMemory.class, "small"), reference = U.objectFieldOffset(RawMemory.class.getDeclaredField("reference"));
        show("byte", () -> U.getAndAddByte(o, small, (byte) -3) + " " + U.compareAndSetByte(o, small, (byte) 1, (byte) 0) + " " + o.small);
        System.gc();
        show("young into old", () -> U.compareAndExchangeReference(o, reference, null, new StringBuilder("young")));
        for (int i = 0; i < 500; i++) Reference.reachabilityFence(new byte[40_000]);
        show("after collections", () -> U.compareAndSetReference(o, reference, null, o) + " " + o.reference);
        Field field = RawMemory.class.getDeclaredField("shared");
        show("static", () -> U.getAndAddLong(U.staticFieldBase(field), U.staticFieldOffset(field), 1L << 40) + " " + shared);
        show("static as instance", () -> U.objectFieldOffset(field));
        show("missing", () -> U.objectFieldOffset(Class.class, "vmdata"));
        show("scales", () -> Stream.of(byte[].class, char[].class, float[].class, long[].class, String[].class).map(U::arrayIndexScale).toList());
        show("instance", () -> U.shouldBeInitialized(Lazy.class) + " " + ((Lazy) U.allocateInstance(Lazy.class)).preset + " " + U.shouldBeInitialized(Lazy.class));
        for (Class<?> c : List.of(Number.class, List.class, int[].class, int.class, Class.class)) show("instance of " + c, () -> U.allocateInstance(c));

        long first = U.allocateMemory(16);
        U.setMemory(first, 16, (byte) 0xab);
        U.putLong(first, 0x0807060504030201L);
        long block = U.reallocateMemory(first, 1 << 20);
        for (int size : new int[] {2, 4, 8}) {
            U.copySwapMemory(block, block + size, 8, size);
            System.out.println(hex(block, 16));
        }
        U.freeMemory(block);
        show("too much", () -> U.allocateMemory(1L << 60));
        U.park(true, 1);
        U.park(false, -1);
        U.unpark(Thread.currentThread());
        U.park(false, 0);

        // Reading a mapping that is gone would kill the process.
        Path file = Files.write(Path.of("mapped"), new byte[1 << 20]);
        AtomicInteger refused = new AtomicInteger();
        for (int round = 0; round < 20; round++) {
            Arena arena = Arena.ofShared();
            try (FileChannel channel = FileChannel.open(file)) {
                MemorySegment segment = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
                CountDownLatch reading = new CountDownLatch(1);
                Thread reader = Thread.ofPlatform().start(() -> {
                    try {
                        for (;; reading.countDown()) segment.asSlice(0, 1 << 16).mismatch(segment.asSlice(1 << 16, 1 << 16));
                    } catch (IllegalStateException e) {
                        refused.incrementAndGet();
                    }
                });
                reading.await();
                arena.close();
                reader.join();
            }
        }
        System.out.println(refused);
    }
}
