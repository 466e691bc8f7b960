// Loading constraints and circular supertypes, across loaders and threads.
import module java.base;
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

public class Constraints {
    static final ClassDesc COIN = ClassDesc.of("Coin"), TILL = ClassDesc.of("Till"), BASE = ClassDesc.of("Base"),
            MIDDLE = ClassDesc.of("Middle"), USER = ClassDesc.of("User");
    static final MethodTypeDesc PAY = MethodTypeDesc.of(CD_void, COIN);

    /** Has a Coin of its own, and shares all other classes. */
    static class Realm extends ClassLoader {
        final Map<String, Class<?>> shared;

        Realm(String name, Map<String, Class<?>> shared) {
            super(name, null);
            this.shared = shared;
            define(COIN, CD_Object, c -> {});
        }

        @Override protected Class<?> findClass(String name) { return shared.get(name); }

        Class<?> define(ClassDesc name, ClassDesc parent, Consumer<ClassBuilder> shape) {
            byte[] file = ClassFile.of().build(name, c -> shape.accept(c.withFlags(ACC_PUBLIC).withSuperclass(parent)));
            Class<?> made = defineClass(null, file, 0, file.length);
            shared.put(made.getName(), made);
            return made;
        }
    }

    static void pay(ClassBuilder c) { c.withMethodBody("pay", PAY, ACC_PUBLIC, CodeBuilder::return_); }

    static void till(Realm realm) {
        realm.define(TILL, CD_Object, c -> c.withFlags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT).withMethod("pay", PAY, ACC_PUBLIC | ACC_ABSTRACT, m -> {}));
    }

    static Consumer<ClassBuilder> running(Consumer<CodeBuilder> code) {
        return c -> c.withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, b -> { code.accept(b); b.return_(); });
    }

    static void attempt(BiFunction<Realm, Realm, Class<?>> make) throws Exception {
        var shared = new HashMap<String, Class<?>>();
        try {
            Class<?> c = make.apply(new Realm("east", shared), new Realm("west", shared));
            Class.forName(c.getName(), true, c.getClassLoader());
            System.out.println("no error");
        } catch (LinkageError e) {
            System.out.println(e.toString().replaceAll("@[0-9a-f]+", "@"));
        }
    }

    static class Ring extends ClassLoader {
        static { registerAsParallelCapable(); }
        final CyclicBarrier allStarted = new CyclicBarrier(3);
        final Set<String> asked = ConcurrentHashMap.newKeySet();

        @Override protected Class<?> findClass(String name) {
            ClassDesc parent = ClassDesc.of("R" + (name.charAt(1) - '0' + 1) % 3);
            byte[] file = ClassFile.of().build(ClassDesc.of(name), c -> c.withSuperclass(parent));
            try {
                if (asked.add(name)) allStarted.await();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            return defineClass(name, file, 0, file.length);
        }
    }

    public static void main(String[] args) throws Exception {
        attempt((east, west) -> {
            east.define(BASE, CD_Object, Constraints::pay);
            return west.define(USER, BASE, Constraints::pay);
        });
        attempt((east, west) -> {
            till(east);
            return west.define(USER, CD_Object, c -> pay(c.withInterfaceSymbols(TILL)));
        });
        attempt((east, west) -> {
            till(east);
            west.define(BASE, CD_Object, Constraints::pay);
            return east.define(USER, BASE, c -> c.withInterfaceSymbols(TILL));
        });
        attempt((east, west) -> {
            east.define(BASE, CD_Object, Constraints::pay);
            return west.define(USER, CD_Object, running(b -> b.aconst_null().aconst_null().invokevirtual(BASE, "pay", PAY)));
        });
        attempt((east, west) -> {
            east.define(BASE, CD_Object, c -> c.withField("coin", COIN, ACC_PUBLIC | ACC_STATIC));
            return west.define(USER, CD_Object, running(b -> b.getstatic(BASE, "coin", COIN)));
        });
        attempt((east, west) -> { // a super call that selects a method of the other loader, which overrides nothing
            east.define(BASE, CD_Object, Constraints::pay);
            west.define(MIDDLE, BASE, c -> c.withMethodBody("pay", PAY, ACC_PRIVATE, CodeBuilder::return_));
            return east.define(USER, MIDDLE, running(b -> b.aconst_null().aconst_null().invokespecial(BASE, "pay", PAY)));
        });

        Ring ring = new Ring();
        try (var threads = Executors.newFixedThreadPool(3)) {
            for (var outcome : threads.invokeAll(Stream.of("R0", "R1", "R2").<Callable<Object>>map(name -> () -> Class.forName(name, false, ring)).toList())) {
                System.out.println(outcome.exceptionNow().getClass());
            }
        }
    }
}
