// What classes say about themselves, and reflective calls with their access checks.
// javac: -XDstringConcat=inline
import java.lang.reflect.*;
import java.util.*;

public class Reflective {
    sealed interface Sealed permits Point, Kind {}
    record Point(int x, List<? extends Number> rest) implements Sealed {}
    enum Kind implements Sealed { PLAIN, BODY {} }
    protected class Inner {}

    static class Box<T extends Comparable<T>> extends ArrayList<T> {
        static final long LIMIT = 3;
        private transient volatile T value;
        short count;
        Box() {}
        private Box(T value) throws IllegalStateException { this.value = value; }
        synchronized <E extends Exception> double scale(final long factor, String... rest) throws E { return 1.5 / (1 / factor); }
    }

    static void sorted(Object[] members) {
        TreeSet<String> lines = new TreeSet<>();
        for (Object member : members) lines.add(member instanceof Executable e ? e.toGenericString() : member.toString());
        System.out.println(lines);
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> c : new Class<?>[] {int.class, void.class, long[][].class, Inner[].class, Sealed.class, Point.class, Kind.BODY.getClass(),
                Inner.class, Box.class, Local.class, new Object() {}.getClass(), Map.Entry.class}) {
            System.out.println(c.toGenericString() + "|" + c.getSimpleName() + "|" + c.getCanonicalName() + "|" + c.getModifiers() + "|" + c.descriptorString()
                    + "|" + c.getGenericSuperclass() + Arrays.toString(c.getInterfaces()) + "|" + c.getDeclaringClass() + "|" + c.getEnclosingMethod()
                    + "|" + c.getNestHost() + "|" + c.getComponentType() + "|" + Arrays.toString(c.getPermittedSubclasses())
                    + Arrays.toString(c.getRecordComponents()) + Object.class.isAssignableFrom(c));
        }
        sorted(Reflective.class.getDeclaredClasses());
        sorted(Reflective.class.getNestMembers());
        sorted(Box.class.getDeclaredFields());
        sorted(Box.class.getDeclaredMethods());
        sorted(Box.class.getDeclaredConstructors());

        Box<?> box = Box.class.getDeclaredConstructor(Comparable.class).newInstance("content");
        Method scale = Box.class.getDeclaredMethod("scale", long.class, String[].class);
        Field count = Box.class.getDeclaredField("count"), limit = Box.class.getDeclaredField("LIMIT");
        count.set(box, (byte) -2);
        System.out.println(Arrays.toString(scale.getParameters()) + scale.invoke(box, 1, null) + " " + count.getLong(box) + " " + limit.get(null) + " " + box.value);
        try { scale.invoke(box, 0, null); } catch (InvocationTargetException e) { System.out.println(e.getCause()); }
        try { scale.invoke(box, "", null); } catch (IllegalArgumentException e) { System.out.println(e); }
        try { scale.invoke("", 1, null); } catch (IllegalArgumentException e) { System.out.println(e); }
        try { limit.set(null, 4L); } catch (IllegalAccessException e) { System.out.println(e); }
        try { Math.class.getDeclaredConstructor().newInstance(); } catch (IllegalAccessException e) { System.out.println(e); }
        try { Number.class.getConstructor().newInstance(); } catch (InstantiationException e) { System.out.println(e.getClass()); }
        for (String name : new String[] {"[[Ljava.lang.String;", "[I", "[V", "int", "java/lang/String", "[LGone;", ""}) {
            try { System.out.println(Class.forName(name)); } catch (ClassNotFoundException e) { System.out.println(e); }
        }
    }
}
