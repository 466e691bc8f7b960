import java.util.Random;

/** Deep and wide recursion: counting, backtracking, and divide and conquer. */
public class Search {
    static final int[] numbers = new Random(5).ints(30_000).toArray();

    static int choose(int n, int k) { return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k); }

    static long binomial() { return choose(23, 10); }

    static int place(int all, int columns, int rising, int falling) {
        if (columns == all) return 1;
        int count = 0;
        for (int free = all & ~(columns | rising | falling); free != 0; free &= free - 1) {
            int bit = Integer.lowestOneBit(free);
            count += place(all, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
        }
        return count;
    }

    static long queens() { return place((1 << 11) - 1, 0, 0, 0); }

    static int derangements(int[] order, int at) {
        if (at == order.length) return 1;
        int count = 0;
        for (int i = at; i < order.length; i++) {
            swap(order, at, i);
            if (order[at] != at) count += derangements(order, at + 1);
            swap(order, at, i);
        }
        return count;
    }

    static void swap(int[] a, int i, int j) {
        int kept = a[i];
        a[i] = a[j];
        a[j] = kept;
    }

    static long permute() { return derangements(new int[] {0, 1, 2, 3, 4, 5, 6, 7, 8}, 0); }

    static void mergeSort(int[] a, int[] spare, int from, int to) {
        if (to - from < 2) return;
        int middle = from + to >>> 1;
        mergeSort(a, spare, from, middle);
        mergeSort(a, spare, middle, to);
        for (int i = from, j = middle, k = from; k < to; k++) spare[k] = j == to || i < middle && a[i] <= a[j] ? a[i++] : a[j++];
        System.arraycopy(spare, from, a, from, to - from);
    }

    static long sort() {
        int[] a = numbers.clone();
        mergeSort(a, new int[a.length], 0, a.length);
        return a[1000];
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 150; round++) {
            sum = sum * 31 + binomial();
            sum = sum * 31 + queens();
            sum = sum * 31 + permute();
            sum = sum * 31 + sort();
        }
        System.out.println(sum);
    }
}
