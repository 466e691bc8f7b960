import java.io.*;
import java.util.*;

public class Shop {
    public static final int MAX_ITEMS = 3;
    public String owner;
    private final List<Item> items = new ArrayList<>();

    public Shop() {}
    public Shop(String owner) { this.owner = owner; }

    public interface Priced { long cents(); }
    static abstract class Named { public String name() { return "inherited"; } }
    public static class Item extends Named implements Priced {
        private final long cents;
        public Item(long cents) { this.cents = cents; }
        public long cents() { return cents; }
    }
    public enum Size { SMALL, EXTRA_LARGE }
    protected static class Unseen {}

    public void add(Item... more) { items.addAll(List.of(more)); }
    public void add(long cents) { add(new Item(cents)); }
    public Item[] items() { return items.toArray(Item[]::new); }
    public static long twice(Priced type) { return 2 * type.cents(); }
    public static String describe(Object ctx, Object... vm) { return ctx + Arrays.toString(vm); }
    public static byte[] read(InputStream in) throws IOException { return in.readAllBytes(); }
    @Deprecated public Object object() { return 7; }
    void unseen() {}

    /**
     * Groups the items, as {@link #items()} lists them.
     *
     * @param smallest the size of the first group
     */
    public Map<Size, List<Item>> bySize(Size smallest) { return Map.of(smallest, items); }
    public Optional<java.time.Instant> opened(java.time.Duration late) { return Optional.of(java.time.Instant.EPOCH.plus(late)); }

    public static class Box<T> {
        private final T content;
        public Box(T content) { this.content = content; }
        public T get() { return content; }
    }
    public Box<String> boxedOwner() { return new Box<>(owner); }

    public static class Greeter {
        protected String word() { return "hello"; }
        public String greet() { return word() + "!"; }
    }
}
