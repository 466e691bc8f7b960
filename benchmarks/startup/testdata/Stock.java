import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

public class Stock {
    record Item(String name, int count, double price) {}

    public static void main(String[] args) {
        var items = List.of(new Item("bolt", 12, 0.25), new Item("nut", 30, 0.1), new Item("gear", 2, 14.5));
        double total = items.stream().filter(item -> item.count() > 1).mapToDouble(item -> item.count() * item.price()).sum();
        System.out.println(items.stream().sorted(Comparator.comparing(Item::name)).map(Item::toString).collect(Collectors.joining(", ")));
        System.out.println(String.format("%d items, worth %.2f", items.size(), total) + ", alike: " + items.get(0).equals(items.get(1)));
    }
}
