// Hidden classes: names, nests, class data, and their absence from loaders and stack traces.
// javac: -XDstringConcat=inline
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.concurrent.Callable;

public class HiddenClasses {
    private static int secret = 7;

    public static class Template implements Callable<String> {
        static int instances;
        final int number = ++instances;

        public String call() throws Exception {
            return MethodHandles.classData(MethodHandles.lookup(), "_", String.class) + " " + number + " " + secret
                    + " " + new Throwable().getStackTrace()[0].getMethodName();
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = HiddenClasses.class.getResourceAsStream("HiddenClasses$Template.class").readAllBytes();
        Lookup lookup = MethodHandles.lookup();
        for (Class<?> c : new Class<?>[] {
                lookup.defineHiddenClassWithClassData(bytes, "first", true, Lookup.ClassOption.NESTMATE).lookupClass(),
                lookup.defineHiddenClassWithClassData(bytes, "second", false, Lookup.ClassOption.NESTMATE, Lookup.ClassOption.STRONG).lookupClass(),
                lookup.defineHiddenClass(bytes, true).lookupClass()}) {
            System.out.println(c.isHidden() + " " + c.getName().startsWith("HiddenClasses$Template/0x") + " " + c.getCanonicalName()
                    + " " + (c.getNestHost() == HiddenClasses.class) + " " + (c.getClassLoader() == HiddenClasses.class.getClassLoader())
                    + " " + c.arrayType().getName().contains("/0x"));
            try { Class.forName(c.getName()); } catch (ClassNotFoundException e) { System.out.println("not found by name"); }
            try { System.out.println(((Callable<?>) c.getConstructor().newInstance()).call()); } catch (IllegalAccessError e) { System.out.println("no nestmate"); }
        }
        System.out.println(lookup.defineClass(bytes) == Template.class);
        System.out.println(new Template().call());
    }
}
