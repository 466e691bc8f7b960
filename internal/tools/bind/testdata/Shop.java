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
}
