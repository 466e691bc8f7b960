import java.util.*;

/** The collections of java.util, with boxed, string and record keys. */
public class Containers {
    record Cell(int row, int column) {}

    static final int[] numbers = new Random(2).ints(30_000, 0, 50_000).toArray();
    static final List<Integer> boxes = new ArrayList<>(Arrays.stream(numbers).boxed().toList());
    static final String[] words = Arrays.stream(numbers).mapToObj(n -> Integer.toString(n % 5000, 26)).toArray(String[]::new);

    static long countWords() {
        Map<String, Integer> counts = new HashMap<>();
        for (int pass = 0; pass < 4; pass++) {
            for (String word : words) counts.merge(word, 1, Integer::sum);
        }
        long sum = 0;
        for (Map.Entry<String, Integer> entry : counts.entrySet()) sum += entry.getKey().length() * entry.getValue();
        return sum;
    }

    static long iterate() {
        long sum = 0;
        for (int pass = 0; pass < 30; pass++) {
            for (int n : boxes) sum += n;
            for (int i = 0; i < boxes.size(); i++) sum ^= boxes.get(i);
        }
        return sum;
    }

    static long floodFill() {
        Set<Cell> seen = new HashSet<>();
        Deque<Cell> frontier = new ArrayDeque<>(List.of(new Cell(0, 0)));
        while (!frontier.isEmpty()) {
            Cell cell = frontier.poll();
            if (Math.abs(cell.row()) + Math.abs(cell.column()) > 70 || !seen.add(cell)) continue;
            for (int step : new int[] {-1, 1}) {
                frontier.add(new Cell(cell.row() + step, cell.column()));
                frontier.add(new Cell(cell.row(), cell.column() + step));
            }
        }
        return seen.size();
    }

    static long ordered() {
        TreeMap<Integer, Integer> map = new TreeMap<>();
        long sum = 0;
        for (int i = 0; i < 12_000; i++) {
            map.put(numbers[i], i);
            Integer below = map.lowerKey(numbers[i]);
            if (below != null) sum += below;
        }
        return sum;
    }

    static long heap() {
        PriorityQueue<Cell> queue = new PriorityQueue<>(Comparator.comparingInt(Cell::row).thenComparingInt(Cell::column));
        long sum = 0;
        for (int n : numbers) {
            queue.add(new Cell(n % 100, n));
            if (queue.size() > 500) sum += queue.poll().column();
        }
        return sum;
    }

    static long cache() {
        Map<Integer, String> recent = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, String> eldest) { return size() > 1000; }
        };
        long sum = 0;
        for (int pass = 0; pass < 3; pass++) {
            for (int n : numbers) sum += recent.computeIfAbsent(n % 2000, key -> words[key]).length();
        }
        return sum;
    }

    static long sort() {
        List<Integer> list = new ArrayList<>(boxes.subList(0, 15_000));
        Collections.sort(list);
        int[] plain = numbers.clone();
        Arrays.sort(plain);
        return list.get(100) + plain[200];
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 80; round++) {
            sum = sum * 31 + countWords();
            sum = sum * 31 + iterate();
            sum = sum * 31 + floodFill();
            sum = sum * 31 + ordered();
            sum = sum * 31 + heap();
            sum = sum * 31 + cache();
            sum = sum * 31 + sort();
        }
        System.out.println(sum);
    }
}
