// Calls foreign.c and the C library through java.lang.foreign, and prints what it observes.
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.*;
import java.util.zip.*;

public class Foreign {
    static final Linker LINKER = Linker.nativeLinker();
    static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup(Path.of(System.getProperty("library")), Arena.global()).or(LINKER.defaultLookup());
    static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_LONG, JAVA_DOUBLE), FLOATS = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE),
            INTS = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));
    static final FunctionDescriptor WIDE = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_FLOAT, JAVA_SHORT, JAVA_DOUBLE, JAVA_INT, JAVA_LONG, JAVA_LONG,
            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT);
    static final Linker.Option ERRNO = Linker.Option.captureCallState("errno"), CRITICAL = Linker.Option.critical(true);

    static final MethodHandle CRITICAL_WIDE = c("wide", WIDE, CRITICAL), PLAIN_WIDE = c("wide", WIDE),
            NEGATE = c("negate", FunctionDescriptor.of(JAVA_INT, JAVA_INT), CRITICAL),
            FILL = c("fill", FunctionDescriptor.of(JAVA_FLOAT, ADDRESS, JAVA_INT), CRITICAL, ERRNO),
            SWAP = c("swap_mixed", FunctionDescriptor.of(MIXED, MIXED), CRITICAL),
            DEEP = c("use_stack", FunctionDescriptor.of(JAVA_INT, JAVA_INT), CRITICAL);

    static MethodHandle c(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LIBRARY.findOrThrow(name), type, options);
    }

    static MemorySegment upcall(String name, FunctionDescriptor type, Arena arena) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(Foreign.class, name, type.toMethodType()), type, arena);
    }

    static double wide(byte a, float b, short c, double d, int e, long f, long g, long h, long i, long j, int k, double l, double m, double n, double o, double p, double q, float r) {
        System.gc();
        System.out.println(List.of(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r));
        return -0.5;
    }

    static MemorySegment reverse(MemorySegment struct) {
        long[] words = struct.toArray(JAVA_LONG);
        MemorySegment result = Arena.ofAuto().allocate(struct.byteSize(), 8);
        for (int i = 0; i < words.length; i++) result.setAtIndex(JAVA_LONG, i, words[words.length - 1 - i]);
        return result;
    }

    static volatile Thread visitor;

    static int visit(int n) {
        if (visitor != null && visitor != Thread.currentThread()) return -1000;
        visitor = Thread.currentThread();
        return n;
    }

    /** Calls a critical function that needs much stack, at every depth down to an overflow. */
    static int descend() throws Throwable {
        int here = (int) DEEP.invokeExact(7);
        try {
            return Math.min(here, descend());
        } catch (StackOverflowError e) {
            return here;
        }
    }

    public static void main(String[] args) throws Throwable {
        try (var arena = Arena.ofConfined()) {
            double sum = 0;
            int[] onHeap = new int[4], state = new int[1];
            MemorySegment mixed = arena.allocate(MIXED);
            for (int i = 0; i < 3000; i++) {
                sum += (double) CRITICAL_WIDE.invokeExact((byte) -1, 2f, (short) -3, 4d, i, 6L, 7L, 8L, 9L, 10L, -11, 1d, 2d, 3d, 4d, 5d, 6d, 7f);
                sum += (double) PLAIN_WIDE.invokeExact((byte) -1, 2f, (short) -3, 4d, i, 6L, 7L, 8L, 9L, 10L, -11, 1d, 2d, 3d, 4d, 5d, 6d, 7f);
                sum += onHeap[(int) NEGATE.invokeExact(-(i & 3))];
                sum += (float) FILL.invokeExact(MemorySegment.ofArray(state), MemorySegment.ofArray(onHeap).asSlice(4), i) + state[0];
                mixed.set(JAVA_LONG, 0, i);
                mixed = (MemorySegment) SWAP.invokeExact((SegmentAllocator) arena, mixed);
                sum += mixed.get(JAVA_LONG, 0) + mixed.get(JAVA_DOUBLE, 8);
            }
            System.out.println(sum + " " + Arrays.toString(onHeap) + " " + descend());

            System.out.println(c("call_wide", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS)).invoke(upcall("wide", WIDE, arena)));
            for (var shape : new TreeMap<>(Map.of("mixed", MIXED, "floats", FLOATS, "ints", INTS, "large", LARGE)).entrySet()) {
                StructLayout layout = shape.getValue();
                MemorySegment given = arena.allocate(layout);
                for (int i = 0; i < layout.byteSize() / 8; i++) given.setAtIndex(JAVA_LONG, i, 100 + i);
                var result = (MemorySegment) c("through_" + shape.getKey(), FunctionDescriptor.of(layout, ADDRESS, layout))
                        .invoke(arena, upcall("reverse", FunctionDescriptor.of(layout, layout), arena), given);
                System.out.println(shape.getKey() + " " + Arrays.toString(result.toArray(JAVA_LONG)));
            }

            MemorySegment line = arena.allocate(64), errno = arena.allocate(Linker.Option.captureStateLayout());
            c("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_DOUBLE, JAVA_LONG), Linker.Option.firstVariadicArg(3))
                    .invoke(line, 64L, arena.allocateFrom("%.2f %ld"), 0.25, 1L << 40);
            System.out.println(line.getString(0) + " " + c("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), ERRNO).invoke(errno, -1) + " " + errno.get(JAVA_INT, 0));

            var type = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
            System.out.println(c("from_own_thread", FunctionDescriptor.of(JAVA_INT, ADDRESS)).invoke(upcall("visit", type, arena))
                    + " " + visitor.isDaemon() + " " + visitor.getState());
            addresses();
        }
        System.out.println(LINKER.defaultLookup().find("cos").isPresent() + " " + SymbolLookup.loaderLookup().find("wide").isPresent());
        try (var arena = Arena.ofConfined()) {
            SymbolLookup.libraryLookup("libnothing.so", arena);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
    }

    /** Memory of C's is as good as Java's own, also for the methods that the compiler replaces. */
    static void addresses() throws Throwable {
        var memory = ((MemorySegment) c("malloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG)).invoke(256L)).reinterpret(256);
        ByteBuffer buffer = memory.asByteBuffer();
        byte[] copy = new byte[256];
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            memory.fill((byte) i);
            JAVA_INT.varHandle().getAndAdd(memory, 8L, i);
            MemorySegment.copy(memory, JAVA_BYTE, 0, copy, 0, 256);
            copy[200]++;
            for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
                checksum.update(buffer.clear());
                sum += checksum.getValue();
            }
            MemorySegment either = i % 2 == 0 ? memory : MemorySegment.ofArray(copy);
            sum += memory.mismatch(MemorySegment.ofArray(copy)) + either.get(JAVA_BYTE, 200);
        }
        c("free", FunctionDescriptor.ofVoid(ADDRESS)).invoke(memory);
        System.out.println(sum);
    }
}
