// Bounds checks whose index is the counter times a variable fail at the right iteration, however the product wraps.
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

public class PitchedRanges {
    static final int[] DATA = new int[100];
    static long done;

    interface Walker { void walk(int way, int from, int to, int pitch, int offset); }

    static class Loops implements Walker {
        void column(int from, int to, int pitch, int offset) { for (int i = from; i < to; i++) done += DATA[i * pitch + offset]; }
        void upwards(int from, int to, int pitch, int offset) { for (int i = to; i > from; i -= 2) done += DATA[offset + pitch * (i - 1)]; }
        void shifted(int from, int to, int pitch, int offset) { for (int i = from; i < to; i++) done += DATA[(i - from) * pitch - offset]; }
        void mirrored(int from, int to, int pitch, int offset) { for (int i = from; i < to; i++) done += DATA[99 - offset - i * pitch]; }
        void ordered(int from, int to, int pitch, int offset) { for (int i = from; i < to && i * pitch + offset < 90; i++) done += i; }

        public void walk(int way, int from, int to, int pitch, int offset) {
            switch (way) {
                case 0 -> column(from, to, pitch, offset);
                case 1 -> upwards(from, to, pitch, offset);
                case 2 -> shifted(from, to, pitch, offset);
                case 3 -> mirrored(from, to, pitch, offset);
                default -> ordered(from, to, pitch, offset);
            }
        }
    }

    // A loop that has lost a wager keeps its checks, so each case gets a new copy.
    static Walker newLoops() throws Exception {
        try (var file = PitchedRanges.class.getResourceAsStream("PitchedRanges$Loops.class")) {
            return (Walker) MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass().getDeclaredConstructor().newInstance();
        }
    }

    public static void main(String[] args) throws Exception {
        Arrays.setAll(DATA, i -> i * i + 1);
        int[][] cases = {{0, 20, 5, 4}, {0, 21, 5, 0}, {0, 20, 0, 7}, {0, 20, -5, 99}, {0, 20, -5, 50}, {9, 2, 50, 0}, {-1, 5, 3, 0}, {-1, 5, 3, 3},
            {0, 5, 1 << 30, 0}, {0, 3, Integer.MIN_VALUE, 0}, {256, 513, (1 << 24) - 1, 256}, {512, 1025, 1 << 23, 0},
            {Integer.MAX_VALUE - 9, Integer.MAX_VALUE, 2, 40}, {Integer.MIN_VALUE, Integer.MIN_VALUE + 9, 2, 0}};
        for (int[] c : cases) {
            Walker loops = newLoops();
            for (int way = 0; way < 5; way++) {
                for (int i = 0; i < 1500; i++) loops.walk(way, 0, 20, i & 3, 0);
                done = 0;
                try {
                    loops.walk(way, c[0], c[1], c[2], c[3]);
                    System.out.print(done + " ");
                } catch (IndexOutOfBoundsException e) {
                    System.out.print("failed after " + done + " ");
                }
            }
            System.out.println();
        }
    }
}
