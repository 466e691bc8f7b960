// The reflection that the VM does itself: arrays, calls without method handles, constant pools and assertion flags.
// javac: --add-exports=java.base/jdk.internal.access=ALL-UNNAMED --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED
// flags: -Djdk.reflect.useNativeAccessorOnly=true --add-exports=java.base/jdk.internal.access=ALL-UNNAMED --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED -ea:... -da:NativeReflection$Target
// stress: 300
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;
import jdk.internal.access.SharedSecrets;
import jdk.internal.reflect.ConstantPool;

public class NativeReflection {
    static class Target implements Comparable<String> {
        static long big = 1L << 40;
        static float small = 0.25f;
        Target(short n) { if (n < 0) throw new IllegalStateException("negative"); }
        static double mix(long a, float b, char c, Number d) { return a + b + c + d.intValue(); }
        public int compareTo(String s) { return s.length() + "text".length() + 100_000; }
        void nothing() {}
    }

    static void show(Callable<Object> body) {
        try {
            System.out.println(Arrays.deepToString(new Object[] {body.call()}));
        } catch (InvocationTargetException e) {
            System.out.println("target: " + e.getCause().getClass());
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Object[] arrays = {new boolean[1], new byte[1], new char[] {'a'}, new int[1], new long[1], new double[1], new String[1], "none", null};
        for (Object array : arrays) {
            for (Object value : new Object[] {true, (byte) -1, 'b', 3L, 0.5f, "s", null}) show(() -> { Array.set(array, 0, value); return Array.get(array, 0); });
            show(() -> { Array.setShort(array, 0, (short) -2); return Array.getFloat(array, 0); });
            show(() -> Array.getLong(array, 0));
            show(() -> Array.get(array, Array.getLength(array)));
        }
        show(() -> Array.newInstance(int[].class, 2, 1));
        show(() -> Array.newInstance(void.class, 1));
        show(() -> Array.newInstance(int.class, 0, -4));
        show(() -> Array.newInstance(int.class));
        show(() -> Array.newInstance(int[].class, new int[255]));

        Constructor<Target> constructor = Target.class.getDeclaredConstructor(short.class);
        Target target = constructor.newInstance((byte) 1);
        Method mix = Target.class.getDeclaredMethod("mix", long.class, float.class, char.class, Number.class);
        Method compare = Comparable.class.getMethod("compareTo", Object.class);
        show(() -> constructor.newInstance((short) -1));
        show(() -> constructor.newInstance(1));
        show(() -> constructor.newInstance());
        show(() -> mix.invoke("ignored", 'a', 2L, 'b', 4.5));
        show(() -> mix.invoke(null, 1, 2, 'b', null));
        show(() -> mix.invoke(null, 1, 2, 'b', "4"));
        show(() -> compare.invoke(target, "abc"));
        show(() -> compare.invoke(target, 1));
        show(() -> compare.invoke(args, 1));
        show(() -> Target.class.getDeclaredMethod("nothing").invoke(target, (Object[]) null));

        ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(Target.class);
        for (int at = 1; at < pool.getSize(); at++) {
            int i = at;
            show(() -> switch (pool.getTagAt(i)) {
                case CLASS -> pool.getClassAt(i);
                case FIELDREF -> new Object[] {pool.getFieldAt(i), pool.getClassRefIndexAt(i), pool.getNameAndTypeRefIndexAt(i)};
                case METHODREF -> new Object[] {pool.getMethodAt(i), pool.getMemberRefInfoAt(i)};
                case NAMEANDTYPE -> pool.getNameAndTypeRefInfoAt(i);
                case STRING -> pool.getStringAt(i);
                case UTF8 -> pool.getUTF8At(i);
                case INTEGER -> pool.getIntAt(i);
                case LONG -> pool.getLongAt(i);
                case FLOAT -> pool.getFloatAt(i);
                default -> pool.getDoubleAt(i);
            });
        }
        show(() -> pool.getUTF8At(0));
        for (Class<?> c : List.of(NativeReflection.class, Target.class, String.class, java.sql.Date.class, Target[].class)) show(c::desiredAssertionStatus);
    }
}
