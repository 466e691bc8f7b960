// Virtual, interface, default, super and private calls, and subtype tests on a deep hierarchy.
// javac: -XDstringConcat=inline
public class Selection {
    interface Top { default String who() { return "Top " + secret(); } private String secret() { return "secret"; } static String util() { return "util"; } }
    interface Left extends Top { default String who() { return "Left " + Top.super.who(); } }
    interface Right extends Top {}
    interface Again extends Left { String who(); }
    static class Diamond implements Right, Left {}
    static class Winner { public String who() { return "class"; } }
    static class ClassWins extends Winner implements Left {}
    abstract static class Miranda implements Again { String ask() { return who(); } }
    static class Concrete extends Miranda { public String who() { return "Concrete"; } }

    static class A implements Cloneable {
        String field = "A";
        A() { System.out.println("constructing " + name()); }
        String name() { return "A"; }
        private String own() { return "A.own"; }
        Object covariant() { return "Object"; }
        static String hidden() { return "A.hidden"; }
        A copy() throws CloneNotSupportedException { return (A) clone(); }
    }
    static class B extends A { String field = "B"; String name() { return "B" + field + super.name(); } String own() { return "B.own"; } }
    static class C extends B { String covariant() { return "String"; } static String hidden() { return "C.hidden"; } }
    static class D extends C { String name() { return "D" + super.name(); } }
    static class E extends D {}
    static class F extends E implements Right {}
    static class G extends F {}
    static class H extends G {}
    static class I extends H {}
    static class J extends I implements Comparable<J> { public int compareTo(J other) { return 7; } }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) throws Exception {
        Top[] tops = {new Diamond(), new ClassWins(), new Concrete(), new Right() {}, new G()};
        for (int round = 0; round < 2; round++) for (Top top : tops) System.out.println(top.who() + " " + top.equals(tops[0]));
        System.out.println(new Concrete().ask() + " " + Top.util());
        for (A a : new A[] {new A(), new C(), new H(), new J()}) {
            System.out.println(a.copy().name() + " " + a.own() + " " + a.covariant() + " " + a.field + " " + G.hidden() + " "
                    + (a instanceof B) + (a instanceof H) + (a instanceof I) + (a instanceof J) + (a instanceof Top) + (a instanceof Left));
        }
        Comparable raw = new J();
        System.out.println(raw.compareTo(raw));
        try { raw.compareTo("bridge"); } catch (ClassCastException e) { System.out.println(e.getStackTrace()[0]); }
    }
}
