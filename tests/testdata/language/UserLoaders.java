// Namespaces, definition errors, loader constraints, and access between run-time packages.
// javac: -XDstringConcat=inline
import java.io.IOException;
import java.util.*;

public class UserLoaders {
    public static class Token { public static int count; }
    public static class Api {
        public static void take(Token token) {}
        static void packaged() {}
        protected static void guarded() {}
        String local() { return "Api"; }
        public String ask() { return local(); }
    }
    static class Secluded {}
    public static class Counts implements Runnable { public void run() { System.out.println("count " + ++Token.count); } }
    public static class Crosses implements Runnable { public void run() { Api.take(new Token()); } }
    public static class CallsPackaged implements Runnable { public void run() { Api.packaged(); } }
    public static class CallsGuarded implements Runnable { public void run() { Api.guarded(); } }
    public static class NamesSecluded implements Runnable { public void run() { new Secluded(); } }
    public static class Extends extends Api implements Runnable {
        String local() { return "Extends"; } // No override across loaders.
        public void run() { guarded(); System.out.println(ask() + " " + local()); }
    }

    static byte[] bytes(String name) {
        try (var in = UserLoaders.class.getResourceAsStream(name + ".class")) { return in.readAllBytes(); } catch (IOException e) { throw new Error(e); }
    }

    /** Defines its own copies of some classes, and refuses one. */
    static class Loader extends ClassLoader {
        final List<String> own, requests = new ArrayList<>();
        String refused;

        Loader(String... own) { this.own = List.of(own); }

        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            String simple = name.substring(name.indexOf('$') + 1);
            requests.add(simple);
            if (simple.equals(refused)) throw new ClassNotFoundException("refused");
            if (findLoadedClass(name) instanceof Class<?> loaded) return loaded;
            return own.contains(simple) ? define(name, bytes(name)) : super.loadClass(name, resolve);
        }

        void run() throws Exception {
            try {
                ((Runnable) loadClass("UserLoaders$" + own.getFirst()).getConstructor().newInstance()).run();
            } catch (LinkageError e) {
                System.out.println(own + " " + e.getClass().getName() + (e instanceof NoClassDefFoundError ? " " + e.getMessage() + " " + e.getCause() : ""));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Token.count = 10;
        new Loader("Counts").run();
        Loader isolated = new Loader("Counts", "Token");
        isolated.run();
        isolated.run();
        System.out.println(Collections.frequency(isolated.requests, "Token") + " " + (Class.forName("[LUserLoaders$Token;", false, isolated).getClassLoader() == isolated));
        new Loader("Crosses", "Token").run();
        for (String name : List.of("CallsPackaged", "CallsGuarded", "NamesSecluded", "Extends")) new Loader(name).run();

        Loader fickle = new Loader("Counts");
        fickle.refused = "Token";
        fickle.run();
        fickle.refused = null;
        fickle.run(); // A failed resolution fails for good.

        byte[] token = bytes("UserLoaders$Token");
        try { isolated.define(null, token); } catch (LinkageError e) { System.out.println(e.getClass() + " " + e.getMessage().contains("duplicate class definition")); }
        try { new Loader().define("Other", token); } catch (NoClassDefFoundError e) { System.out.println(e); }
        try { new Loader().define(null, Arrays.copyOf(token, 30)); } catch (ClassFormatError e) { System.out.println(e); }
        try { new Loader().define("java.lang.Mine", token); } catch (SecurityException e) { System.out.println(e); }
    }
}
