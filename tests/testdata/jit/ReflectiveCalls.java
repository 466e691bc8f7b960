// stress: 20000
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** Hot code that asks for its caller, or for the length of anything. */
public class ReflectiveCalls {
    static final Method LOOKUP = method(MethodHandles.class, "lookup"), HIDDEN = method(ArrayList.class, "grow");

    static Method method(Class<?> c, String name) {
        try {
            return c.getDeclaredMethod(name);
        } catch (NoSuchMethodException e) {
            throw new AssertionError(e);
        }
    }

    static class Direct {
        static Object ask() { return MethodHandles.lookup(); }
    }

    static class Reflective {
        static Object ask() throws Exception { return LOOKUP.invoke(null); }
    }

    static class Twice {
        static final Method INVOKE = Arrays.stream(Method.class.getMethods()).filter(m -> m.getName().equals("invoke")).findFirst().get();

        static Object ask() throws Exception { return INVOKE.invoke(LOOKUP, null, new Object[0]); }
    }

    static Object intrude() throws Exception {
        try {
            return HIDDEN.invoke(new ArrayList<>());
        } catch (IllegalAccessException e) {
            return e.getMessage();
        }
    }

    static Object lengthOf(Object o) {
        try {
            return Array.getLength(o);
        } catch (IllegalArgumentException | NullPointerException e) {
            return e.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) throws Exception {
        Object[] things = {new int[3], new String[5], new byte[0], new long[2][7], "text", null, new Object()};
        var seen = new TreeMap<String, Integer>();
        for (int i = 0; i < 20_000; i++) {
            Object[] answers = {Direct.ask(), Reflective.ask(), Twice.ask(), i % 64 == 0 ? intrude() : "", lengthOf(things[i % (i < 15_000 ? 4 : 7)])};
            for (int j = 0; j < answers.length; j++) seen.merge(j + " " + answers[j], 1, Integer::sum);
        }
        seen.forEach((answer, count) -> System.out.println(answer + ": " + count));
    }
}
