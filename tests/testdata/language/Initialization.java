// What starts a class's initializer and what does not, in what order, and what a failure leaves.
// javac: -XDstringConcat=inline
public class Initialization {
    static int log(String text) { System.out.println("  " + text); return 1; }

    interface Marker { int M = log("Marker"); }
    interface Defaulted { int D = log("Defaulted"); default void run() {} }
    static class Base { static int inherited = log("Base"); }
    static class Derived extends Base implements Marker, Defaulted {
        static final String CONSTANT = "constant";
        static { log("Derived"); }
    }
    static class Egg { static int value = Hen.value + 1; }
    static class Hen { static int value = Egg.value + 10; }
    static class Failing { static int value = 1 / (log("Failing") - 1); static void touch() {} }
    static class Heir extends Failing {}
    static class Erring { static { if (true) throw new AssertionError("kept as it is"); } }
    static class Named { static { log("Named"); } }
    static class Slow {
        static int value;
        static final Thread READER = new Thread(new Reader());
        static { READER.start(); while (!Reader.started) Thread.yield(); Thread.yield(); value = 42; }
    }
    static class Reader implements Runnable {
        static volatile boolean started;
        public void run() { started = true; log("reader saw " + Slow.value); }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("passive " + Derived.CONSTANT + Derived.class.getName() + new Derived[1].length + ((Object) args instanceof Derived));
        System.out.println("inherited field " + Derived.inherited);
        new Derived();
        System.out.println("interface field " + Derived.M);
        System.out.println("cycle " + Egg.value + " " + Hen.value);
        for (int attempt = 0; attempt < 2; attempt++) {
            try { Failing.touch(); } catch (LinkageError e) { System.out.println(e + " / " + e.getCause()); }
            try { new Heir(); } catch (LinkageError e) { System.out.println(e); }
            try { new Erring(); } catch (Error e) { System.out.println(e); }
        }
        Class.forName("Initialization$Named", false, Initialization.class.getClassLoader());
        System.out.println("loaded");
        Class.forName("Initialization$Named");
        Slow.READER.join();
    }
}
