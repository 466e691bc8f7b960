// Method handles of every reference kind, conversions, combinators, call sites and failed lookups.
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.List;

public class HandleCalls {
    long field = 5;
    static String shared = "static";

    static double mix(int a, long b, double c) { return a + b + c; }
    static String fail(String text) { throw new IllegalStateException(text); }
    private String own() { return "private"; }
    @Override public String toString() { return "override"; }
    @Override public boolean equals(Object other) { return true; }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = lookup();
        Class<?> self = HandleCalls.class;
        HandleCalls object = (HandleCalls) lookup.findConstructor(self, methodType(void.class)).invokeExact();
        MethodHandle mix = lookup.findStatic(self, "mix", methodType(double.class, int.class, long.class, double.class));
        MethodHandle text = lookup.findVirtual(Object.class, "toString", methodType(String.class));
        System.out.println((double) mix.invokeExact(1, 1L << 40, 0.5));
        System.out.println(mix.invoke((byte) 1, Integer.valueOf(2), 3f));
        System.out.println((String) text.invokeExact((Object) object));
        System.out.println((int) lookup.findVirtual(List.class, "size", methodType(int.class)).invokeExact(List.of(1, 2)));
        System.out.println((String) lookup.findVirtual(self, "own", methodType(String.class)).invokeExact(object));
        System.out.println((boolean) lookup.findSpecial(Object.class, "equals", methodType(boolean.class, Object.class), self).invokeExact(object, (Object) ""));
        lookup.findSetter(self, "field", long.class).invokeExact(object, -9L);
        System.out.println((long) lookup.findGetter(self, "field", long.class).invokeExact(object));
        System.out.println((String) lookup.findStaticGetter(self, "shared", String.class).invokeExact());
        System.out.println(lookup.revealDirect(mix));

        MethodHandle fail = lookup.findStatic(self, "fail", methodType(String.class, String.class));
        System.out.println((String) catchException(fail, Exception.class, text.asType(methodType(String.class, Exception.class))).invokeExact("caught"));
        MutableCallSite site = new MutableCallSite(text.bindTo("before"));
        MethodHandle invoker = site.dynamicInvoker();
        System.out.println((String) invoker.invokeExact());
        site.setTarget(text.bindTo("after"));
        System.out.println((String) invoker.invokeExact());
        MethodHandle hot = insertArguments(mix, 1, 2L, 3.0);
        double sum = 0;
        for (int n = 0; n < 300; n++) sum += (double) hot.invokeExact(n); // Often enough for the JDK to specialize the handle.
        System.out.println(sum);

        try { mix.invokeExact(1, 2, 3); } catch (WrongMethodTypeException e) { System.out.println(e); }
        try { String _ = (String) text.invokeExact((Object) null); } catch (NullPointerException e) { System.out.println(e); }
        try { lookup.findStatic(self, "gone", methodType(void.class)); } catch (NoSuchMethodException e) { System.out.println(e); }
        try { lookup.findGetter(self, "field", int.class); } catch (NoSuchFieldException e) { System.out.println(e); }
        try { lookup.findStatic(self, "own", methodType(String.class)); } catch (IllegalAccessException e) { System.out.println(e); }
        try { lookup.findGetter(String.class, "hash", int.class); } catch (IllegalAccessException e) { System.out.println(e.getClass()); }
    }
}
