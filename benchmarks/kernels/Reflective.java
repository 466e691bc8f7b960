import java.lang.invoke.*;
import java.lang.reflect.*;

/** Reflection, method handles, variable handles and proxies. */
public class Reflective {
    public interface Priced { int price(int quantity); }

    public static class Item implements Priced {
        public int cents = 5;

        public int price(int quantity) { return cents * quantity; }
    }

    static final MethodHandle PRICE;
    static final VarHandle CENTS;

    static {
        try {
            PRICE = MethodHandles.lookup().findVirtual(Item.class, "price", MethodType.methodType(int.class, int.class));
            CENTS = MethodHandles.lookup().findVarHandle(Item.class, "cents", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    static long members() throws Throwable {
        Constructor<Item> constructor = Item.class.getConstructor();
        Method price = Item.class.getMethod("price", int.class);
        Field cents = Item.class.getField("cents");
        long sum = 0;
        for (int i = 0; i < 80_000; i++) {
            Item item = constructor.newInstance();
            cents.setInt(item, i);
            sum += (Integer) price.invoke(item, 3) + (Integer) cents.get(item);
        }
        return sum;
    }

    static long handles() throws Throwable {
        Item item = new Item();
        MethodHandle bound = PRICE.bindTo(item);
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            CENTS.setRelease(item, i);
            sum += (int) PRICE.invokeExact(item, 2) + (int) bound.invokeExact(i);
        }
        return sum;
    }

    static long proxies() {
        Item item = new Item();
        Priced proxy = (Priced) Proxy.newProxyInstance(Priced.class.getClassLoader(), new Class<?>[] {Priced.class},
            (self, method, arguments) -> method.invoke(item, arguments));
        long sum = 0;
        for (int i = 0; i < 150_000; i++) sum += proxy.price(i);
        return sum;
    }

    static long inspect() throws Throwable {
        Object[] things = {new Item(), "text", new int[3], 4L};
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            Object thing = things[i & 3];
            Class<?> type = thing.getClass();
            sum += type.isArray() ? Array.getLength(thing) + Array.getInt(thing, 1) : type.getSimpleName().length();
            if (Priced.class.isAssignableFrom(type) || type.getSuperclass() == Number.class) sum += type.getModifiers();
            if (i % 16 == 0) sum += type.getMethod("hashCode").getParameterCount();
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int round = 0; round < 200; round++) {
            sum = sum * 31 + members();
            sum = sum * 31 + handles();
            sum = sum * 31 + proxies();
            sum = sum * 31 + inspect();
        }
        System.out.println(sum);
    }
}
