// flags: --enable-native-access=ALL-UNNAMED
// Windows's calling convention in both directions, with the system's own libraries.
import module java.base;

import static java.lang.foreign.ValueLayout.*;

public class WindowsForeign {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static final SymbolLookup C = LINKER.defaultLookup(), KERNEL = SymbolLookup.libraryLookup("kernel32", ARENA);

    public static void main(String[] args) throws Throwable {
        MethodHandle ldexp = function(C, "ldexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT));
        MethodHandle strlen = function(C, "strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), Linker.Option.critical(true));
        MemorySegment text = MemorySegment.ofArray("five!\0".getBytes());
        double sum = 0;
        for (int i = 0; i < 200_000; i++) sum += (double) ldexp.invokeExact(1.5, i & 3) + (long) strlen.invokeExact(text);
        System.out.println("often: " + sum);

        MemorySegment buffer = ARENA.allocate(99);
        function(C, "sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT), Linker.Option.firstVariadicArg(2))
                .invoke(buffer, ARENA.allocateFrom("%.1f %d %.2f %d"), 0.5, 2, 0.25, 4);
        System.out.println("variadic: " + buffer.getString(0));

        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        Linker.Option capture = Linker.Option.captureCallState("GetLastError", "errno");
        function(KERNEL, "SetLastError", FunctionDescriptor.ofVoid(JAVA_INT), capture).invoke(state, 1234);
        System.out.println("last error: " + captured(state, "GetLastError"));
        function(C, "strtol", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT), capture).invoke(state, ARENA.allocateFrom("9".repeat(30)), MemorySegment.NULL, 10);
        System.out.println("errno: " + captured(state, "errno"));

        FunctionDescriptor mixed = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_LONG, JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE, JAVA_BYTE);
        System.out.println("there and back: " + LINKER.downcallHandle(upcall("mix", mixed), mixed).invoke(1, 2.0, 3L, 4f, 5, 6.0, (byte) 7));

        MemorySegment numbers = ARENA.allocateFrom(JAVA_INT, 3, 1, 2);
        AddressLayout number = ADDRESS.withTargetLayout(JAVA_INT);
        function(C, "qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                .invoke(numbers, 3L, 4L, upcall("compare", FunctionDescriptor.of(JAVA_INT, number, number)));
        System.out.println("sorted: " + Arrays.toString(numbers.toArray(JAVA_INT)));

        Object thread = function(KERNEL, "CreateThread", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_INT, JAVA_LONG))
                .invoke(0L, 0L, upcall("visit", FunctionDescriptor.of(JAVA_INT, JAVA_LONG)), 42L, 0, 0L);
        function(KERNEL, "WaitForSingleObject", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT)).invoke(thread, -1);
        visitor.join();
        System.out.println("the visitor has left");
    }

    static double mix(int a, double b, long c, float d, int e, double f, byte g) { return (((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g; }

    static int compare(MemorySegment a, MemorySegment b) {
        System.gc();
        return a.get(JAVA_INT, 0) - b.get(JAVA_INT, 0);
    }

    static volatile Thread visitor;

    static int visit(long argument) {
        visitor = Thread.currentThread();
        System.out.println("from a thread of C's: " + argument + ", daemon " + visitor.isDaemon());
        return 0;
    }

    static MethodHandle function(SymbolLookup library, String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(library.findOrThrow(name), type, options);
    }

    static MemorySegment upcall(String name, FunctionDescriptor type) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(WindowsForeign.class, name, type.toMethodType()), type, ARENA);
    }

    static int captured(MemorySegment state, String name) {
        return state.get(JAVA_INT, Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement(name)));
    }
}
