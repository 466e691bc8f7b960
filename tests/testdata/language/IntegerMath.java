// Every int and long bytecode on the values at the edges.
// javac: -XDstringConcat=inline
public class IntegerMath {
    static final int[] INTS = {Integer.MIN_VALUE, -65536, -129, -7, -1, 0, 1, 2, 31, 32, 33, 128, 65535, Integer.MAX_VALUE};
    static final long[] LONGS = {Long.MIN_VALUE, -1L << 32, Integer.MIN_VALUE, -7, -1, 0, 1, 63, 64, 1L << 31, 0x123456789abcL, Long.MAX_VALUE};
    static final String[] OPERATIONS = {"add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr", "ushr", "compare"};

    static int apply(int operation, int a, int b) {
        return switch (operation) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> a & b;
            case 6 -> a | b;
            case 7 -> a ^ b;
            case 8 -> a << b;
            case 9 -> a >> b;
            case 10 -> a >>> b;
            default -> (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (a >= b ? 16 : 0) | (a > b ? 32 : 0);
        };
    }

    static long apply(int operation, long a, long b) {
        return switch (operation) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            case 5 -> a & b;
            case 6 -> a | b;
            case 7 -> a ^ b;
            case 8 -> a << b;
            case 9 -> a >> b;
            case 10 -> a >>> b;
            default -> a < b ? -1 : a == b ? 0 : 1;
        };
    }

    public static void main(String[] args) {
        for (int operation = 0; operation < OPERATIONS.length; operation++) {
            for (int a : INTS) {
                StringBuilder row = new StringBuilder("i" + OPERATIONS[operation] + " " + a + ":");
                for (int b : INTS) {
                    try { row.append(' ').append(apply(operation, a, b)); } catch (ArithmeticException e) { row.append(e.getMessage()); }
                }
                System.out.println(row);
            }
            for (long a : LONGS) {
                StringBuilder row = new StringBuilder("l" + OPERATIONS[operation] + " " + a + ":");
                for (long b : LONGS) {
                    try { row.append(' ').append(apply(operation, a, b)); } catch (ArithmeticException e) { row.append(e.getMessage()); }
                }
                System.out.println(row);
            }
        }
        for (int a : INTS) {
            int small = a, wide = a;
            small -= 128;
            wide += 32767;
            System.out.println("int " + -a + " " + (byte) a + " " + (short) a + " " + (int) (char) a + " " + (long) a + " " + small + " " + wide
                    + " " + (a < 0) + (a <= 0) + (a == 0) + (a != 0) + (a >= 0) + (a > 0));
            System.out.println("bits " + Integer.bitCount(a) + " " + Integer.numberOfLeadingZeros(a) + " " + Integer.numberOfTrailingZeros(a)
                    + " " + Integer.reverseBytes(a) + " " + Integer.rotateLeft(a, 35) + " " + Math.abs(a) + " " + Integer.divideUnsigned(a, 7));
        }
        for (long a : LONGS) {
            System.out.println("long " + -a + " " + (int) a + " " + (long) (int) a + " " + Long.bitCount(a) + " " + Long.numberOfLeadingZeros(a)
                    + " " + Long.numberOfTrailingZeros(a) + " " + Long.reverseBytes(a) + " " + Math.multiplyHigh(a, -3));
        }
    }
}
