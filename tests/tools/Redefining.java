import java.lang.annotation.*;
import java.lang.classfile.*;
import java.lang.classfile.attribute.*;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.constant.*;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.jar.*;

/** An agent that changes its own program. */
public class Redefining {
    static Instrumentation agent;

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options);
        agent = given;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag { String value(); long weight() default 1; }

    interface Face { default String name() { return "one"; } }

    static class Base implements Face {
        static volatile boolean stop;
        @Tag("one") int field = 7;

        @Tag(value = "one", weight = 5) String word() { return "one"; }
        static String across(Runnable pause) { pause.run(); return "one".concat("/").concat(new Base().word()); }
        static String spin() { while (!stop) {} return "one"; }
        static Throwable trace() { return new Throwable(); }
    }

    static class Heir extends Base {}

    static class Late extends Base { @Override String word() { return "late"; } }

    static class Loaded { static String word() { return "one"; } }

    static class Broken {}

    static byte[] bytesOf(Class<?> c) throws Exception { return c.getResourceAsStream(c.getName() + ".class").readAllBytes(); }

    /** Builds a new pool too, so that no index keeps its meaning. */
    static byte[] edit(byte[] bytes, ClassTransform transform) {
        var files = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
        return files.transformClass(files.parse(bytes), transform);
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        return edit(bytes, ClassTransform.transformingMethodBodies((code, e) -> {
            if (e instanceof ConstantInstruction c && from.equals(c.constantValue())) code.ldc(to);
            else code.with(e);
        }).andThen(ClassTransform.transformingMethods((method, e) -> {
            if (!(e instanceof RuntimeVisibleAnnotationsAttribute)) method.with(e);
            else method.with(RuntimeVisibleAnnotationsAttribute.of(java.lang.classfile.Annotation.of(ClassDesc.of(Tag.class.getName()),
                    AnnotationElement.ofString("value", to), AnnotationElement.ofLong("weight", to.length()))));
        })));
    }

    static void redefine(Class<?> c, String to) throws Exception { agent.redefineClasses(new ClassDefinition(c, replace(bytesOf(c), "one", to))); }

    static int hot(Base base) {
        int sum = 0;
        for (int i = 0; i < 30_000; i++) sum += base.word().length() + base.name().length();
        return sum;
    }

    static void calls() throws Throwable {
        var handle = MethodHandles.lookup().findVirtual(Base.class, "word", MethodType.methodType(String.class));
        var stale = Base.class.getDeclaredMethod("word");
        Function<Base, String> reference = Base::word;
        Throwable trace = Base.trace();
        var heir = new Heir();
        for (String to : List.of("three", "eleven", "two")) {
            hot(heir);
            redefine(Base.class, to);
            redefine(Face.class, to + "!");
            System.out.println(List.of(hot(heir), heir.word(), heir.name(), handle.invoke(heir), stale.invoke(heir), reference.apply(heir), heir.field,
                    Base.class.getDeclaredMethod("word").getAnnotation(Tag.class).value(), Base.class.getDeclaredMethod("word").getAnnotation(Tag.class).weight()));
        }
        System.out.println(stale.getAnnotation(Tag.class).value() + " " + Base.class.getDeclaredField("field").getAnnotation(Tag.class).value());
        System.out.println(trace.getStackTrace()[0].getClassName() + ", a later override " + hot(new Late()));
    }

    static void runningFrames() throws Exception {
        redefine(Base.class, "old");
        var arrived = new CountDownLatch(2);
        var go = new Semaphore(0);
        Callable<String> paused = () -> Base.across(() -> { arrived.countDown(); go.acquireUninterruptibly(); });
        List<FutureTask<String>> tasks = List.of(new FutureTask<>(paused), new FutureTask<>(paused), new FutureTask<>(Base::spin));
        Thread.ofPlatform().start(tasks.get(0));
        Thread.ofVirtual().start(tasks.get(1));
        Thread spinner = Thread.ofPlatform().start(tasks.get(2));
        arrived.await();
        while (Arrays.stream(spinner.getStackTrace()).noneMatch(at -> at.getMethodName().equals("spin"))) Thread.sleep(1);
        redefine(Base.class, "new");
        System.gc();
        go.release(2);
        Base.stop = true;
        for (var task : tasks) System.out.println(task.get());
    }

    static void attempt(String what, Class<?> c, byte[] bytes) {
        try {
            agent.redefineClasses(new ClassDefinition(Face.class, replace(bytesOf(Face.class), "one", what)), new ClassDefinition(c, bytes));
            System.out.println(what + ": accepted");
        } catch (Throwable e) {
            System.out.println(what + ": " + e + ", " + new Base().name());
        }
    }

    record Words(java.util.List<String> all) {}

    static void refusals() throws Exception {
        attempt("component", Words.class, new String(bytesOf(Words.class), "ISO-8859-1").replace("<Ljava/lang/String;>", "<Ljava/lang/Object;>").getBytes("ISO-8859-1"));
        byte[] base = bytesOf(Base.class), future = base.clone();
        future[7] = 120;
        attempt("method", Base.class, edit(base, ClassTransform.endHandler(c -> c.withMethodBody("more", ConstantDescs.MTD_void, 0, CodeBuilder::return_))));
        attempt("no method", Base.class, edit(base, ClassTransform.dropping(e -> e instanceof MethodModel m && m.methodName().equalsString("spin"))));
        attempt("no field", Base.class, edit(base, ClassTransform.dropping(e -> e instanceof FieldModel)));
        attempt("interface", Base.class, edit(base, ClassTransform.dropping(e -> e instanceof Interfaces)));
        attempt("nest", Base.class, edit(base, ClassTransform.dropping(e -> e instanceof NestHostAttribute)));
        attempt("final", Base.class, edit(base, ClassTransform.endHandler(c -> c.withFlags(ClassFile.ACC_FINAL | ClassFile.ACC_SUPER))));
        attempt("public", Base.class, edit(base, ClassTransform.transformingMethods(m -> m.methodName().equalsString("word"),
                MethodTransform.endHandler(m -> m.withFlags(ClassFile.ACC_PUBLIC)))));
        attempt("unverifiable", Base.class, edit(base, ClassTransform.transformingMethodBodies(m -> m.methodName().equalsString("word"),
                (code, e) -> { if (e instanceof ConstantInstruction) code.iconst_1(); else code.with(e); })));
        attempt("version", Base.class, future);
        attempt("empty", Base.class, new byte[0]);
        attempt("name", Heir.class, base);
        attempt("primitive", int.class, base);
    }

    static ClassFileTransformer on(String name, UnaryOperator<byte[]> change) {
        return new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader l, String n, Class<?> c, ProtectionDomain d, byte[] bytes) { return name.equals(n) ? change.apply(bytes) : null; }
        };
    }

    static void transformers() throws Exception {
        var second = on("Redefining$Loaded", bytes -> replace(bytes, "first", "second"));
        agent.addTransformer(second, true);
        agent.addTransformer(on("Redefining$Loaded", bytes -> { throw new IllegalStateException(); }));
        agent.addTransformer(on("Redefining$Loaded", bytes -> replace(bytes, "one", "first")));
        agent.addTransformer(on("Redefining$Broken", bytes -> Arrays.copyOf(bytes, 40)));
        System.out.println(Loaded.word());
        agent.removeTransformer(second);
        agent.retransformClasses(Loaded.class);
        System.out.println(Loaded.word());
        try {
            new Broken();
        } catch (ClassFormatError e) {
            System.out.println("malformed");
        }
    }

    /** Wraps a native of a class of the JDK that has not been loaded. */
    static void nativePrefix() {
        var adler = ClassDesc.of("java.util.zip.Adler32");
        var wrapper = on("java/util/zip/Adler32", bytes -> edit(bytes, (c, e) -> {
            if (!(e instanceof MethodModel m && m.methodName().equalsString("update") && m.methodType().equalsString("(II)I"))) {
                c.with(e);
                return;
            }
            c.withMethod("wrapped_update", m.methodTypeSymbol(), m.flags().flagsMask(), method -> {});
            c.withMethodBody("update", m.methodTypeSymbol(), ClassFile.ACC_STATIC,
                    code -> code.iload(0).bipush(9).invokestatic(adler, "wrapped_update", m.methodTypeSymbol()).ireturn());
        }));
        agent.addTransformer(wrapper);
        agent.setNativeMethodPrefix(wrapper, "wrapped_");
        var sum = new java.util.zip.Adler32();
        sum.update(1);
        System.out.println("wrapped " + sum.getValue());
    }

    static JarFile jarOf(String name) throws Exception {
        try (var out = new JarOutputStream(new java.io.FileOutputStream(name + ".jar"))) {
            out.putNextEntry(new JarEntry(name + ".class"));
            out.write(ClassFile.of().build(ClassDesc.of(name), c -> {}));
        }
        return new JarFile(name + ".jar");
    }

    public static void main(String[] args) throws Throwable {
        calls();
        runningFrames();
        refusals();
        transformers();
        nativePrefix();
        agent.appendToBootstrapClassLoaderSearch(jarOf("OfBoot"));
        agent.appendToSystemClassLoaderSearch(jarOf("OfSystem"));
        System.out.println(Class.forName("OfBoot").getClassLoader() + " " + Class.forName("OfSystem").getClassLoader().getName());
    }
}
