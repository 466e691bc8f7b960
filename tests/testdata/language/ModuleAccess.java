// The boot layer, encapsulation, and a layer defined at run time.
// javac: -XDstringConcat=inline --add-exports java.base/jdk.internal.misc=ALL-UNNAMED --add-exports java.base/sun.nio.cs=ALL-UNNAMED
// flags: --add-opens java.base/java.util=ALL-UNNAMED --add-exports java.base/sun.nio.cs=ALL-UNNAMED
import java.lang.module.*;
import java.lang.reflect.InaccessibleObjectException;
import java.util.*;

public class ModuleAccess {
    static class Finder extends ModuleReference implements ModuleFinder {
        Finder(ModuleDescriptor descriptor) { super(descriptor, null); }
        public ModuleReader open() { throw new UnsupportedOperationException(); }
        public Optional<ModuleReference> find(String name) { return Optional.ofNullable(name.equals(descriptor().name()) ? this : null); }
        public Set<ModuleReference> findAll() { return Set.of(this); }
    }

    public static void main(String[] args) throws Exception {
        Module base = Object.class.getModule(), own = ModuleAccess.class.getModule();
        System.out.println(base + " " + int.class.getModule() + " " + java.sql.Date[].class.getModule() + " " + own.isNamed() + " " + own.canRead(base));
        System.out.println(java.sql.Date.class.getClassLoader().getName() + " " + String.class.getClassLoader() + " " + String.class.getPackage());
        System.out.println(sun.nio.cs.UTF_8.INSTANCE + " " + ArrayList.class.getDeclaredField("size").trySetAccessible());
        try {
            String.class.getDeclaredField("value").setAccessible(true);
        } catch (InaccessibleObjectException e) {
            System.out.println(e.getMessage().split("@")[0]);
        }
        try {
            jdk.internal.misc.VM.isBooted();
        } catch (IllegalAccessError e) {
            System.out.println(e.getMessage().replaceAll("@0x[0-9a-f]+", ""));
        }

        ModuleLayer boot = ModuleLayer.boot();
        Finder finder = new Finder(ModuleDescriptor.newModule("made").exports("made.api").packages(Set.of("made.inner")).build());
        Configuration configuration = boot.configuration().resolve(finder, ModuleFinder.of(), Set.of("made"));
        var controller = ModuleLayer.defineModulesWithOneLoader(configuration, List.of(boot), null);
        Module made = controller.layer().findModule("made").orElseThrow();
        System.out.println(made.isExported("made.api") + " " + made.isExported("made.inner", own) + " " + made.canRead(own));
        controller.addExports(made, "made.inner", own).addReads(made, own);
        System.out.println(made.isExported("made.inner", own) + " " + made.canRead(own));
    }
}
