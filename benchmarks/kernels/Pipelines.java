import java.util.*;
import java.util.stream.*;

/** Streams of objects and of primitives, with the usual collectors. */
public class Pipelines {
    record Sale(String region, int product, int cents, List<Integer> parcels) {}

    static final List<Sale> sales = new Random(3).ints(20_000, 0, 1 << 20)
        .mapToObj(n -> new Sale("region " + n % 12, n % 301, n >> 6, List.of(n & 7, n & 31))).toList();

    static long primitives() {
        return IntStream.range(0, 500_000).filter(n -> n % 3 != 0).mapToLong(n -> (long) n * n).sum();
    }

    static long filterAndMap() {
        long sum = 0;
        for (int floor = 0; floor < 10_000; floor += 1000) {
            int least = floor;
            sum += sales.stream().filter(s -> s.cents() > least).map(Sale::region).mapToInt(String::length).sum();
        }
        return sum;
    }

    static long group() {
        Map<String, Map<Integer, Long>> counts =
            sales.stream().collect(Collectors.groupingBy(Sale::region, Collectors.groupingBy(Sale::product, Collectors.counting())));
        return counts.hashCode() + sales.stream().collect(Collectors.toMap(Sale::product, Sale::cents, Integer::sum)).hashCode();
    }

    static long flatten() {
        return sales.stream().flatMap(s -> s.parcels().stream()).distinct().count()
            + sales.stream().filter(s -> s.parcels().stream().anyMatch(n -> n > 20)).count();
    }

    static long rank() {
        return sales.stream().limit(8000).sorted(Comparator.comparing(Sale::region).thenComparing(Sale::cents)).limit(500)
            .map(s -> Integer.toString(s.product())).collect(Collectors.joining(",")).hashCode();
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 150; round++) {
            sum = sum * 31 + primitives();
            sum = sum * 31 + filterAndMap();
            sum = sum * 31 + group();
            sum = sum * 31 + flatten();
            sum = sum * 31 + rank();
        }
        System.out.println(sum);
    }
}
