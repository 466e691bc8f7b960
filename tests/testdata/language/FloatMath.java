// Every float and double bytecode on zeros, infinities, NaN and the limits of the conversions.
// javac: -XDstringConcat=inline
public class FloatMath {
    static final double[] VALUES = {Double.NEGATIVE_INFINITY, -1e19, -2147483649.0, -2.5, -0.0, 0, Double.MIN_VALUE, Float.MIN_VALUE,
        0.1, 1, 2, 5.5, 2147483647.5, 0x1p63, Float.MAX_VALUE, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};

    static String bits(double d) { return Long.toHexString(Double.doubleToLongBits(d)) + " "; }

    static String bits(float f) { return Integer.toHexString(Float.floatToIntBits(f)) + " "; }

    public static void main(String[] args) {
        for (double a : VALUES) {
            float x = (float) a;
            for (double b : VALUES) {
                float y = (float) b;
                System.out.println("d " + bits(a) + bits(b) + "= " + bits(a + b) + bits(a - b) + bits(a * b) + bits(a / b) + bits(a % b)
                        + bits(Math.min(a, b)) + (a < b) + (a <= b) + (a == b) + (a != b) + (a >= b) + (a > b));
                System.out.println("f " + bits(x) + bits(y) + "= " + bits(x + y) + bits(x - y) + bits(x * y) + bits(x / y) + bits(x % y)
                        + bits(Math.max(x, y)) + (x < y) + (x <= y) + (x == y) + (x != y) + (x >= y) + (x > y));
            }
            System.out.println(a + " " + x + " to " + (int) a + " " + (long) a + " " + (int) x + " " + (long) x + " " + (byte) a + " "
                    + bits((double) x) + bits(-a) + bits(-x));
            System.out.println("math " + bits(Math.sqrt(a)) + bits(Math.abs(a)) + bits(Math.floor(a)) + bits(Math.ceil(a)) + bits(Math.rint(a))
                    + Math.round(a) + " " + bits(StrictMath.sin(a)) + bits(StrictMath.log(a)) + bits(StrictMath.pow(a, 0.3)));
        }
        for (long n : new long[] {Long.MIN_VALUE, -1, 0, 16777217, Integer.MAX_VALUE, (1L << 53) + 1, (1L << 60) + (1L << 36) + 1, Long.MAX_VALUE}) {
            System.out.println(n + " to " + bits((float) n) + bits((double) n) + bits((float) (int) n) + bits((double) (int) n));
        }
        System.out.println(bits(Math.fma(0.1, 10, -1)) + bits(Math.fma(0.1f, 10, -1)) + Float.float16ToFloat(Float.floatToFloat16(0.1f)));
        System.out.println(Long.toHexString(Double.doubleToRawLongBits(Double.longBitsToDouble(0x7ff8000000000123L))));
    }
}
