// What the tests of a library's life, and of its life beside Go, call. guest.c has the natives.
import java.lang.foreign.*;
import java.lang.invoke.MethodHandles;
import java.net.*;

public class Guest {
    public static void load(String path) { System.load(path); }

    /** Counts the calls, in a variable of the library's. */
    public static native int count();
    /** Returns a global reference that JNI_OnLoad made. */
    public static native Class<?> remembered();
    /** Calls the task, and then writes whether an exception is pending to a descriptor, and waits for a byte from another. */
    public static native void around(Runnable task, int report, int gate);
    /** Starts a thread that attaches, and then does what around does, and tries the VM again. */
    public static native void linger(int report, int gate);
    public static native void misuse(int which);
    public static native void print();

    public static volatile boolean spinning;

    public static void spinInside(int report, int gate) {
        around(() -> {
            while (true) {
                try {
                    while (true) spinning = true;
                } catch (Throwable ignored) { // only a forced unwind ends this
                }
            }
        }, report, gate);
    }

    public static long length(String text) throws Throwable {
        Linker linker = Linker.nativeLinker();
        try (var arena = Arena.ofConfined()) {
            return (long) linker.downcallHandle(linker.defaultLookup().findOrThrow("strlen"), FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.ADDRESS))
                    .invokeExact(arena.allocateFrom(text));
        }
    }

    static final java.nio.ByteBuffer KEPT = java.nio.ByteBuffer.allocateDirect(8);

    public static long add(long n) { return KEPT.putLong(0, KEPT.getLong(0) + n).getLong(0); }

    /** Loads the library in one class loader after another. JNI_OnUnload sets a property. */
    public static String reload(String path) throws Exception {
        String seen = "";
        for (int i = 0; i < 2; i++) {
            System.clearProperty("unloaded");
            seen += countInOwnLoader(path) + " ";
            while (System.getProperty("unloaded") == null) {
                System.gc();
                Thread.sleep(5);
            }
        }
        return seen;
    }

    static Object countInOwnLoader(String path) throws Exception {
        Class<?> twin = new URLClassLoader(new URL[] {Guest.class.getProtectionDomain().getCodeSource().getLocation()}, null).loadClass("Guest");
        twin.getMethod("load", String.class).invoke(null, path);
        return twin.getMethod("count").invoke(null) + ":" + (twin.getMethod("remembered").invoke(null) == twin);
    }

    public static void main(String[] args) {
        load(args[0]);
        print();
        if (args[1].equals("exit")) around(() -> System.exit(3), -1, -1);
        else misuse(Integer.parseInt(args[1]));
    }
}
