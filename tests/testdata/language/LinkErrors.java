// jdk: 25
// The errors that follow when classes do not fit together.
// javac: -XDstringConcat=inline
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;

public class LinkErrors {
    public interface One { default void both() {} }
    public interface Two { default void both() {} }
    public sealed interface Closed { record Only() implements Closed {} }
    public static class Target {
        public static final Object FIXED = new Object();
        public int instance;
        private static int secret;
        public final void last() {}
    }

    static final ClassDesc MADE = ClassDesc.of("Made"), TARGET = desc(Target.class), RUNNABLE = desc(Runnable.class), ONE = desc(One.class);

    static ClassDesc desc(Class<?> c) { return c.describeConstable().orElseThrow(); }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static void load(Consumer<ClassBuilder> shape) throws Exception {
        try {
            new Loader().define(ClassFile.of().build(MADE, c -> shape.accept(c.withFlags(ACC_PUBLIC)))).getConstructor().newInstance();
            System.out.println("no error");
        } catch (LinkageError | InvocationTargetException e) {
            Throwable error = e instanceof InvocationTargetException ? e.getCause() : e;
            // What follows a parenthesis or an at sign may name a loader by its hash.
            System.out.println(error.toString().split(" \\(| @")[0]);
        }
    }

    /** Runs body in the constructor of a class with the given interfaces. */
    static void run(Consumer<CodeBuilder> body, ClassDesc... interfaces) throws Exception {
        load(c -> c.withInterfaceSymbols(interfaces).withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, b -> {
            body.accept(b.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void));
            b.return_();
        }));
    }

    public static void main(String[] args) throws Exception {
        run(b -> b.new_(ClassDesc.of("a.Gone")));
        run(b -> b.new_(RUNNABLE));
        run(b -> b.getstatic(TARGET, "gone", CD_int));
        run(b -> b.getstatic(TARGET, "instance", CD_int));
        run(b -> b.getstatic(TARGET, "secret", CD_int));
        run(b -> b.aconst_null().putstatic(TARGET, "FIXED", CD_Object));
        run(b -> b.invokestatic(TARGET, "gone", MethodTypeDesc.of(CD_String.arrayType())));
        run(b -> b.invokestatic(TARGET, "last", MTD_void));
        run(b -> b.aconst_null().invokevirtual(RUNNABLE, "run", MTD_void));
        run(b -> b.aconst_null().invokeinterface(TARGET, "last", MTD_void));
        run(b -> b.aload(0).invokeinterface(RUNNABLE, "run", MTD_void));
        run(b -> b.aload(0).invokeinterface(RUNNABLE, "run", MTD_void), RUNNABLE);
        run(b -> b.aload(0).invokevirtual(MADE, "both", MTD_void), ONE, desc(Two.class));
        run(b -> b.aload(0).invokevirtual(MADE, "both", MTD_void), ONE);
        load(c -> c.withSuperclass(CD_String));
        load(c -> c.withSuperclass(RUNNABLE));
        load(c -> c.withSuperclass(ClassDesc.of("Gone")));
        load(c -> c.withInterfaceSymbols(TARGET));
        load(c -> c.withInterfaceSymbols(desc(Closed.class)));
        load(c -> c.withSuperclass(TARGET).withMethodBody("last", MTD_void, ACC_PUBLIC, CodeBuilder::return_));
    }
}
