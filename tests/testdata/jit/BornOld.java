// jdk: 25
// An object too large for the young space is filled by compiled code, and what it refers to must survive.
// flags: -Xmx8m -Xbatch -XX:CompileThreshold=20
// stress: 200000
import module java.base;
import static java.lang.constant.ConstantDescs.*;

public class BornOld {
    static volatile Object litter;

    /** Each level adds 160 KB, and wraps its argument in an instance of itself. */
    static byte[] level(int n) {
        ClassDesc self = ClassDesc.of("Level" + n), parent = n == 0 ? CD_Object : ClassDesc.of("Level" + (n - 1));
        return ClassFile.of().build(self, c -> {
            c.withSuperclass(parent).withField("held", CD_Object, ClassFile.ACC_PUBLIC);
            for (int i = 0; i < 20_000; i++) c.withField("pad" + i, CD_long, 0);
            c.withMethodBody(INIT_NAME, MTD_void, 0, b -> b.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
            c.withMethodBody("wrap", MethodTypeDesc.of(CD_Object, CD_Object), ClassFile.ACC_STATIC,
                    b -> b.new_(self).dup().invokespecial(self, INIT_NAME, MTD_void).dup().aload(0).putfield(self, "held", CD_Object).areturn());
        });
    }

    public static void main(String[] args) throws Throwable {
        var lookup = MethodHandles.lookup();
        Class<?> large = null;
        for (int n = 0; n < 3; n++) large = lookup.defineClass(level(n));
        MethodHandle wrap = lookup.findStatic(large, "wrap", MethodType.genericMethodType(1)), held = lookup.findGetter(large, "held", Object.class);
        for (int i = 0; i < 40; i++) litter = wrap.invoke("warm");
        for (int round = 0; round < 4; round++) {
            Object content = new int[] {round}, wrapper = wrap.invoke(content);
            for (int i = 0; i < 4000; i++) litter = new byte[1000];
            System.out.println(held.invoke(wrapper) == content);
        }
    }
}
