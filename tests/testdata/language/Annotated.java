// Annotations in each place that a class file keeps them, and proxies.
// javac: -XDstringConcat=inline
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

@Annotated.Note(text = "class 中", numbers = {1, 1L << 40})
public class Annotated {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface Note {
        String text();
        long[] numbers() default {};
        double ratio() default 0.5;
        float share() default 1f;
        char letter() default 'x';
        Class<?> type() default int[].class;
        Thread.State state() default Thread.State.NEW;
    }
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE) @interface Use { int value(); }
    @interface Invisible {}

    static class Child extends @Use(1) Annotated {}
    record Entry(@Note(text = "component") int key) {}
    interface Service { long twice(int n); void fail(); default String greet() { return "default"; } }

    @Note(text = "field") @Invisible List<@Use(2) String> field;

    @Note(text = "method") @Use(3) int method(int plain, @Note(text = "parameter") int marked) { return 0; }

    static void show(Annotation annotation) {
        Note n = (Note) annotation;
        System.out.println(n.text() + Arrays.toString(n.numbers()) + n.ratio() + " " + n.share() + n.letter() + n.type() + n.state());
    }

    public static void main(String[] args) throws Exception {
        Field field = Annotated.class.getDeclaredField("field");
        Method method = Annotated.class.getDeclaredMethod("method", int.class, int.class);
        for (AnnotatedElement element : List.of(Child.class, field, method, method.getParameters()[1], Entry.class.getRecordComponents()[0])) {
            for (Annotation annotation : element.getAnnotations()) show(annotation);
        }
        System.out.println(Child.class.getAnnotatedSuperclass() + ", " + field.getAnnotatedType() + ", " + method.getAnnotatedReturnType());

        Service service = (Service) Proxy.newProxyInstance(Annotated.class.getClassLoader(), new Class<?>[] {Service.class},
                (proxy, called, arguments) -> switch (called.getName()) {
                    case "twice" -> 2L * (int) arguments[0];
                    case "greet" -> InvocationHandler.invokeDefault(proxy, called);
                    case "toString" -> "proxy";
                    default -> throw new Exception("checked");
                });
        System.out.println(service.twice(21) + " " + service.greet() + " " + service + " " + Proxy.isProxyClass(service.getClass()));
        try { service.fail(); } catch (UndeclaredThrowableException e) { System.out.println(e.getCause()); }
    }
}
