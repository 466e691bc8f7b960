import java.io.*;
import java.lang.invoke.*;
import java.nio.file.*;
import java.util.*;

/**
 * Runs the programs in a file that fuzz_test.go wrote, and prints the seed and the checksum of each.
 * With a second argument it prints the result of every round.
 */
public class Fuzz {
    public interface Program {
        void reset(int salt);
        long run(int i, long j, float f, double d);
        long digest();
    }

    public static final RuntimeException PREPARED = new IllegalStateException("prepared");
    public static int round;

    private static final long[] INTEGERS = {
        0, 1, -1, 2, 31, 32, 64, 255, -128, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE,
    };
    private static final double[] REALS = {
        0.0, -0.0, 0.5, -1.5, 0x1p31, -0x1p63, 1e30, 1e300, Double.MIN_VALUE, Double.NaN, 1 / 0.0, -1 / 0.0,
    };
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class), LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    private static long random;

    private static class Loader extends ClassLoader {
        final Map<String, byte[]> files = new HashMap<>();

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] file = files.remove(name);
            return file == null ? Class.forName(name) : defineClass(name, file, 0, file.length);
        }
    }

    public static void main(String[] args) throws Exception {
        var in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(Path.of(args[0]))));
        int rounds = in.readInt();
        while (in.available() > 0) {
            long seed = in.readLong();
            var loader = new Loader();
            for (int classes = in.readInt(); classes > 0; classes--) {
                loader.files.put(in.readUTF(), in.readNBytes(in.readInt()));
            }
            random = seed;
            var program = (Program) loader.loadClass("P").getConstructor().newInstance();
            System.out.println(seed + " " + Long.toHexString(run(program, rounds, args.length > 1)));
        }
    }

    /** Runs the numbered programs of some seeds from the class path. A fourth argument asks for a run to learn from. */
    public static class FromJar {
        public static void main(String[] args) throws Exception {
            int rounds = Integer.parseInt(args[0]);
            for (long seed = Long.parseLong(args[1]); seed < Long.parseLong(args[2]); seed++) {
                random = seed;
                var program = (Program) Class.forName("P" + seed).getConstructor().newInstance();
                for (int again = args.length > 3 ? 4 : 0; again > 0; again--) {
                    run(program, seed % 2 == 0 ? rounds / 2 : rounds, false); // half of the programs have yet to meet their rare paths
                }
                System.out.println(seed + " " + Long.toHexString(run(program, args.length > 3 ? 1 : rounds, false)));
            }
        }
    }

    private static long run(Program program, int rounds, boolean trace) {
        long sum = 0;
        for (round = 0; round < rounds; round++) {
            if (round % 8 == 0) {
                program.reset(round);
            }
            boolean tame = round < rounds / 2;
            long result;
            try {
                result = program.run((int) integer(tame), integer(tame), (float) real(tame), real(tame));
            } catch (RuntimeException e) {
                result = round % 8 == 0 ? message(e) : kind(e);
                if (trace) {
                    e.printStackTrace(System.out);
                }
            }
            long digest = round % 8 == 7 ? program.digest() : 0;
            if (trace) {
                System.out.println("round " + round + ": result " + result + ", digest " + program.digest());
            }
            sum = (sum * 31 + result) * 31 + digest;
        }
        return sum;
    }

    private static int next(int bound) {
        random = random * 6364136223846793005L + 1442695040888963407L;
        return (int) (random >>> 33) % bound;
    }

    private static long integer(boolean tame) {
        return tame ? 1 + next(100) : next(2) == 0 ? INTEGERS[next(INTEGERS.length)] : random >> next(64);
    }

    private static double real(boolean tame) {
        return tame || next(2) == 0 ? integer(tame) / 8.0 : REALS[next(REALS.length)];
    }

    public static int load(int[] array, int index) { return (int) INTS.get(array, index); }
    public static long load(long[] array, int index) { return (long) LONGS.get(array, index); }
    public static void store(int[] array, int index, int value) { INTS.set(array, index, value); }
    public static void store(long[] array, int index, long value) { LONGS.getAndSet(array, index, value); }

    public static RuntimeException failure(int n) {
        return n % 2 == 0 ? new ArithmeticException() : new IllegalArgumentException();
    }

    public static int kind(Throwable t) {
        if (t instanceof Error e) {
            throw e; // no program is meant to cause one
        }
        return t.getClass().getName().hashCode();
    }

    /** A failed cast's message has the identity hash of a class loader. */
    public static int message(Throwable t) {
        return kind(t) + (t instanceof ClassCastException ? 0 : Objects.hashCode(t.getMessage()));
    }

    /** Hashes the program's own frames in the stack trace. */
    public static int origin(Throwable t) {
        int hash = kind(t);
        for (StackTraceElement frame : t.getStackTrace()) {
            if (frame.getClassName().length() == 1 || Character.isDigit(frame.getClassName().charAt(1))) {
                hash = 31 * hash + frame.getMethodName().hashCode() + frame.getLineNumber();
            }
        }
        return hash;
    }

    public static void scramble(Object array, int salt) {
        int n = java.lang.reflect.Array.getLength(array);
        for (int i = 0; i < n; i++) {
            salt = salt * 1103515245 + 12345;
            int v = salt >> (i % 4 * 8);
            if (array instanceof int[] a) a[i] = v;
            else if (array instanceof long[] a) a[i] = (long) v * salt;
            else if (array instanceof byte[] a) a[i] = (byte) v;
            else if (array instanceof char[] a) a[i] = (char) v;
            else if (array instanceof short[] a) a[i] = (short) v;
            else if (array instanceof float[] a) a[i] = v / 4f;
            else if (array instanceof double[] a) a[i] = v / 4.0;
            else ((boolean[]) array)[i] = v < 0;
        }
    }

    public static int contents(Object array) {
        if (array instanceof Object[] elements) {
            int hash = 0;
            for (Object o : elements) {
                hash = 31 * hash + (o == null ? 0 : o.getClass().getName().hashCode()) + (o == elements[0] ? 1 : 0);
            }
            return hash;
        }
        return Arrays.deepHashCode(new Object[] {array});
    }
}
