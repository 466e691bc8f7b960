import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.Callable;

/** An agent that adds and deletes private methods. */
public class Reshaping {
    static Instrumentation agent;

    public static void premain(String options, Instrumentation given) { agent = given; }

    static class Target {
        private static String first() { return "first"; }
        static String word() { return first(); }
    }

    /** Target with other methods that return their names. Its word calls the first of them. */
    static void reshape(int flags, String... names) throws Exception {
        ClassDesc target = ClassDesc.of(Target.class.getName());
        MethodTypeDesc type = MethodTypeDesc.of(ConstantDescs.CD_String);
        ClassModel model = ClassFile.of().parse(Target.class.getResourceAsStream("Reshaping$Target.class").readAllBytes());
        byte[] bytes = ClassFile.of().transformClass(model, ClassTransform.dropping(e -> e instanceof MethodModel m && m.methodTypeSymbol().equals(type))
            .andThen(ClassTransform.endHandler(c -> {
                for (String name : names) c.withMethodBody(name, type, flags, code -> code.ldc(name + "!").areturn());
                c.withMethodBody("word", type, ClassFile.ACC_STATIC, code -> code.invokestatic(target, names[0], type).areturn());
            })));
        try {
            agent.redefineClasses(new ClassDefinition(Target.class, bytes));
        } catch (UnsupportedOperationException e) {
            System.out.println(e.getMessage());
        }
    }

    static String outcome(Callable<Object> call) {
        try {
            for (int i = 0; i < 200; i++) call.call();
            return call.call().toString();
        } catch (Throwable e) {
            return e.getClass().getName();
        }
    }

    public static void main(String[] args) throws Exception {
        int optional = ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC;
        MethodHandle handle = MethodHandles.lookup().findStatic(Target.class, "first", MethodType.methodType(String.class));
        Runnable show = () -> System.out.println(outcome(() -> Target.word()) + " " + outcome(() -> Target.first()) + " "
            + outcome(() -> MethodHandleProxies.asInterfaceInstance(Callable.class, handle).call()) + " "
            + Arrays.stream(Target.class.getDeclaredMethods()).map(m -> m.getName()).sorted().toList());
        show.run();
        reshape(optional, "second", "first");
        show.run();
        reshape(optional, "third", "second");
        show.run();
        reshape(ClassFile.ACC_STATIC, "fourth");
        reshape(optional, "second");
        show.run();
    }
}
