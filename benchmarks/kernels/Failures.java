/** Exceptions: caught nearby and far away, with and without stack traces, and raised by the VM itself. */
public class Failures {
    static class Backtrack extends RuntimeException {
        final int depth;

        Backtrack(int depth) {
            super(null, null, false, false);
            this.depth = depth;
        }
    }

    static class Resource implements AutoCloseable {
        static int closed;

        public void close() { closed++; }
    }

    static int require(int n) {
        if (n % 4 == 0) throw new Backtrack(n);
        return n;
    }

    static long nearby() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            try {
                sum += require(i);
            } catch (Backtrack e) {
                sum -= e.depth;
            }
        }
        return sum;
    }

    static int descend(int levels, int n) {
        try (Resource resource = new Resource()) {
            return levels == 0 ? require(n) : descend(levels - 1, n) + 1;
        }
    }

    static long throughCleanups() {
        long sum = 0;
        for (int i = 0; i < 8000; i++) {
            try {
                sum += descend(10, i);
            } catch (Backtrack e) {
                sum ^= e.depth;
            }
        }
        return sum + Resource.closed;
    }

    static int parse(String field) {
        try {
            return Integer.parseInt(field);
        } catch (NumberFormatException e) {
            throw new IllegalStateException("bad field", e);
        }
    }

    static long withTraces() {
        String[] fields = {"12", "x", "345", ""};
        long sum = 0;
        for (int i = 0; i < 6000; i++) {
            try {
                sum += parse(fields[i & 3]);
            } catch (IllegalStateException e) {
                sum += e.getCause().getMessage().length();
            }
        }
        return sum;
    }

    static long implicit() {
        Object[] values = {1, 2, "three", 4, null, 0, 7};
        long sum = 0;
        for (int i = 0; i < 6000; i++) {
            try {
                sum += 100 / (Integer) values[i & 7];
            } catch (ArithmeticException | ClassCastException | NullPointerException | IndexOutOfBoundsException e) {
                sum++;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 200; round++) {
            sum = sum * 31 + nearby();
            sum = sum * 31 + throughCleanups();
            sum = sum * 31 + withTraces();
            sum = sum * 31 + implicit();
        }
        System.out.println(sum);
    }
}
