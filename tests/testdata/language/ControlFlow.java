// Switches, loops, argument passing, fields of every width, and the stack shuffles that javac emits.
// javac: -XDstringConcat=inline
public class ControlFlow {
    enum Colour { RED, GREEN, BLUE }

    boolean z; byte b; char c; short s; int i; long j; float f; double d; Object o;
    static boolean sz; static byte sb; static char sc; static short ss; static long sj; static float sf;
    volatile long vj; static volatile double vd;

    static int dense(int n) {
        int sum = 0;
        switch (n) {
            case -1: sum += 1;
            case 0: sum += 2; break;
            case 2: sum += 4;
            default: sum += 8;
            case 3: sum += 16;
        }
        return sum;
    }

    static int atTop(int n) {
        return switch (n) { case Integer.MAX_VALUE - 2 -> 1; case Integer.MAX_VALUE - 1 -> 2; case Integer.MAX_VALUE -> 3; default -> 0; };
    }

    static int sparse(int n) {
        switch (n) {}
        return switch (n) {
            case Integer.MIN_VALUE -> 1; case -1000 -> 2; case 0 -> 3; case 3 -> 4; case 500 -> 5; case 70000 -> 6; case Integer.MAX_VALUE -> 7;
            default -> 0;
        };
    }

    static String many(byte a, long b, float c, Object d, double e, char f, short g, boolean h, long i, int j) {
        return a + " " + b + " " + c + " " + d + " " + e + " " + f + " " + g + " " + h + " " + i + " " + j;
    }

    static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    public static void main(String[] args) {
        for (int n : new int[] {Integer.MIN_VALUE, -1000, -2, -1, 0, 1, 2, 3, 4, 500, 70000, Integer.MAX_VALUE - 1, Integer.MAX_VALUE}) {
            System.out.println(n + ": " + dense(n) + " " + atTop(n) + " " + sparse(n));
        }
        for (String word : new String[] {"Aa", "BB", "", "other"}) { // The first two share a hash code.
            System.out.println(switch (word) { case "Aa" -> 1; case "BB" -> 2; case "" -> 3; default -> 4; });
        }
        for (Colour colour : Colour.values()) System.out.println(switch (colour) { case RED -> 'r'; case GREEN, BLUE -> '-'; });
        outer:
        for (int x = 0; ; x++) {
            for (int y = 0; y < 5; y++) {
                if (y > x) continue outer;
                if (x * y == 6) break outer;
                System.out.print(x * 10 + y + " ");
            }
        }
        System.out.println(many((byte) -1, 1L << 40, 2.5f, null, -0.0, 'x', (short) -300, true, -1, 9) + " " + fibonacci(18));

        ControlFlow t = new ControlFlow();
        System.out.println(t.z + " " + t.b + " " + (int) t.c + " " + t.s + " " + t.i + " " + t.j + " " + t.f + " " + t.d + " " + t.o);
        System.out.println((t.z ^= true) + " " + (t.b += 200) + " " + (int) --t.c + " " + (t.s -= 40000) + " " + t.i-- + " " + t.j--
                + " " + (t.f += 0.5f) + " " + t.d++ + " " + (t.o = "o") + " " + (t.vj -= 1L << 33));
        System.out.println(t.z + " " + t.b + " " + (int) t.c + " " + t.s + " " + t.i + " " + t.j + " " + t.f + " " + t.d + " " + t.o + " " + t.vj);
        sz = true; sb--; sc--; ss--; sj--; sf--; vd--;
        System.out.println(sz + " " + sb + " " + (int) sc + " " + ss + " " + sj + " " + sf + " " + vd);
        long[] longs = {5};
        int[] ints = {7};
        System.out.println(longs[0]++ + " " + (longs[0] <<= 40) + " " + ints[0]++ + " " + (ints[0] *= ints[0]));
        System.out.println(("lit" + "eral" == "literal") + " " + (new String("literal").intern() == "literal") + " " + "\0é中😀".codePointAt(3));
    }
}
