// jdk: 25
// -XX:MaxMetaspaceSize holds: classes that are dropped make room, and those that are kept end in an error.
// The VM's own properties cannot be replaced, and a null's message can be switched off.
// flags: -XX:MaxMetaspaceSize=24m -Djava.vm.name=mine -XX:-ShowCodeDetailsInExceptionMessages
// stress: 100000
import module java.base;

public class MetadataLimit extends ClassLoader {
    static final byte[] CODE = ClassFile.of().build(ClassDesc.of("Code"), c -> c.withMethodBody("m", ConstantDescs.MTD_void, ClassFile.ACC_STATIC, b -> {
        for (int i = 0; i < 60_000; i++) b.nop();
        b.return_();
    }));

    static Class<?> define() { return new MetadataLimit().defineClass(null, CODE, 0, CODE.length); }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) define();
        var kept = new ArrayList<Class<?>>();
        try {
            while (kept.size() < 1000) kept.add(define());
        } catch (OutOfMemoryError e) {
            kept.clear();
            System.out.println(e);
        }
        System.out.println("replaced: " + System.getProperty("java.vm.name").equals("mine"));
        try {
            System.getProperty("none").length();
        } catch (NullPointerException e) {
            System.out.println(e);
        }
    }
}
