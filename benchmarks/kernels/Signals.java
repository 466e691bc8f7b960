import java.util.Random;

/** Counted loops over primitive arrays: filters, reductions, tables and dynamic programming. */
public class Signals {
    static final int LENGTH = 4096;
    static final short[] samples = new short[LENGTH];
    static final float[] left = new float[LENGTH], right = new float[LENGTH];
    static final byte[] first = new byte[1200], second = new byte[1200];

    static {
        Random random = new Random(1);
        for (int i = 0; i < LENGTH; i++) left[i] = right[LENGTH - 1 - i] = samples[i] = (short) random.nextInt();
        random.nextBytes(first);
        random.nextBytes(second);
    }

    static long mix() {
        float[] out = new float[LENGTH];
        for (int pass = 0; pass < 2000; pass++) {
            float gain = pass / 2000f;
            for (int i = 0; i < out.length; i++) out[i] = left[i] * gain + right[i] * (1 - gain);
        }
        return (long) out[17];
    }

    static long correlate() {
        long best = 0;
        for (int lag = 0; lag < 1000; lag++) {
            int sum = 0;
            for (int i = 0; i < LENGTH - lag; i++) sum += samples[i] * samples[i + lag] >> 12;
            best = Math.max(best ^ lag, sum);
        }
        return best;
    }

    static long mask() {
        byte[] text = first.clone();
        for (int pass = 0; pass < 10_000; pass++) {
            for (int i = 0; i < text.length; i++) text[i] = (byte) (text[i] + pass ^ second[i]);
        }
        return text[5];
    }

    static long editDistance() {
        int[] above = new int[second.length + 1], row = new int[second.length + 1];
        for (int i = 1; i <= first.length; i++) {
            row[0] = i;
            for (int j = 1; j <= second.length; j++) {
                int cost = (first[i - 1] & 3) == (second[j - 1] & 3) ? 0 : 1;
                row[j] = Math.min(Math.min(row[j - 1], above[j]) + 1, above[j - 1] + cost);
            }
            int[] swap = above;
            above = row;
            row = swap;
        }
        return above[second.length];
    }

    static long knapsack() {
        int[] best = new int[5000];
        for (int item = 0; item < 600; item++) {
            int weight = 1 + (first[item] & 127), value = second[item] & 255;
            for (int room = best.length - 1; room >= weight; room--) best[room] = Math.max(best[room], best[room - weight] + value);
        }
        return best[best.length - 1];
    }

    static long shortestPaths() {
        int n = 120;
        int[][] distance = new int[n][n];
        for (int i = 0; i < n * n; i++) distance[i / n][i % n] = samples[i % LENGTH] & 1023;
        for (int via = 0; via < n; via++) {
            for (int from = 0; from < n; from++) {
                for (int to = 0; to < n; to++) {
                    if (distance[from][via] + distance[via][to] < distance[from][to]) {
                        distance[from][to] = distance[from][via] + distance[via][to];
                    }
                }
            }
        }
        return distance[3][77];
    }

    static long checksum() {
        int[] table = new int[256];
        for (int i = 0; i < table.length; i++) table[i] = samples[i] * 0x9e3779b9;
        int crc = -1, hash = 0;
        for (int pass = 0; pass < 600; pass++) {
            for (byte b : first) crc = table[(crc ^ b) & 255] ^ crc >>> 8;
            for (byte b : second) hash = hash * 31 + b;
        }
        return crc ^ hash;
    }

    static long collatz() {
        long steps = 0;
        for (long start = 1; start < 20_000; start++) {
            for (long n = start; n != 1; steps++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        }
        return steps;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 100; round++) {
            sum = sum * 31 + mix();
            sum = sum * 31 + correlate();
            sum = sum * 31 + mask();
            sum = sum * 31 + editDistance();
            sum = sum * 31 + knapsack();
            sum = sum * 31 + shortestPaths();
            sum = sum * 31 + checksum();
            sum = sum * 31 + collatz();
        }
        System.out.println(sum);
    }
}
