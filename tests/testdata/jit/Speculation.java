// stress: 20000
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

/** Shapes of code that tempt a compiler to assume too much. Each case runs hot, and changes its inputs late. */
public class Speculation {
    static final int CALLS = 6000, LATE = 5000;

    static void run(String name, IntToLongFunction body) {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) {
            try {
                sum = 31 * sum + body.applyAsLong(i);
            } catch (RuntimeException e) {
                sum = 31 * sum + e.getClass().getName().hashCode();
            }
        }
        System.out.println(name + " " + sum);
    }

    record Holder(Object first, Object second) {}

    record Bits(int first, int second) {}

    static final Object BITS = new Bits(0x7fff_fff1, -9), TEXT = "text", NUMBER = 0x7fff_fff1_7fff_fff1L;
    static final int[] INTS = {1, 2, 3};

    static int second(Object o, boolean sure) {
        return sure ? ((Holder) o).second().hashCode() : 0;
    }

    static int length(Object o, boolean sure) {
        return sure ? ((String) o).length() : 0;
    }

    static int element(Object o, boolean sure) {
        return sure ? ((Object[]) o)[1].hashCode() : 0;
    }

    static int invoke(Object o, boolean sure) {
        return sure ? ((IntSupplier) o).getAsInt() + ((Number) o).intValue() : 0;
    }

    static class Both extends AtomicInteger implements IntSupplier {
        public int getAsInt() {
            return 4;
        }
    }

    /** The casts of the constants fail, so nothing after them may be folded. */
    static long wrongConstants(int i) {
        long sum = second(new Holder(i, i), true) + element(new Object[] {i, i}, true) + invoke(new Both(), true);
        sum += length(TEXT, true) + length(NUMBER, i % 5 == 0) + length(BITS, i % 7 == 0);
        return sum + second(BITS, i % 5 == 1) + element(INTS, i % 5 == 2) + invoke(TEXT, i % 5 == 3) + second(null, i % 5 == 4);
    }

    static class Wide {
        long first = 1L << 40;
    }

    static class Narrow {
        int first, second, third, fourth;
    }

    static void touch(Object o, boolean sure) {
        if (sure) {
            Narrow n = (Narrow) o;
            n.first = n.fourth = 7;
        }
    }

    /** The fields behind a cast that must fail are not those of the object that never escapes. */
    static long wrongFields(int i) {
        touch(new Narrow(), true);
        Wide wide = new Wide();
        for (int k = 0; k < 2; k++) {
            touch(wide, i % 5 == 1);
            wide.first += i;
        }
        return wide.first + 100 / (i % 7);
    }

    static class Cell {
        Cell next;
        Object item;
        long wide;
        byte small;
        boolean flag;
    }

    static Cell kept;

    /** Objects that escape only late keep their identity and their links. */
    static long lateEscape(int i) {
        Cell a = new Cell(), b = new Cell(), c = new Cell();
        a.next = b;
        b.next = c;
        a.item = c;
        for (int k = 0; k < i % 4; k++) {
            c.wide += (long) i << 33;
            b.small += 100;
            c.flag ^= true;
            if (i > LATE && k == 1) {
                kept = a;
            }
        }
        return c.wide + b.small + (c.flag ? 1 : 0) + (kept == null ? 0 : kept.next.next.wide + (kept.item == kept.next.next ? 7 : 8));
    }

    /** A load that a test protects must stay behind it. */
    static long guardedLoads(int i) {
        Object o = i < LATE ? new Holder("a", "b") : i % 2 == 0 ? BITS : null;
        int[] array = i < LATE ? INTS : i % 3 == 0 ? null : new int[0];
        int index = i < LATE ? 2 : Integer.MAX_VALUE, divisor = i < LATE ? 3 : 0;
        long sum = 0;
        for (int k = 0; k < 5; k++) {
            if (o instanceof Holder h) {
                sum += h.second().hashCode();
            }
            if (array != null && index < array.length) {
                sum += array[index];
            }
            if (divisor != 0) {
                sum += i / divisor;
            }
        }
        return sum;
    }

    static long wrappingIndexes(int i) {
        int[] array = new int[10];
        int offset = i < LATE ? 1 : i % 2 == 0 ? Integer.MAX_VALUE : -1, from = i < LATE ? 0 : i % 3 == 0 ? Integer.MIN_VALUE + 1 : 0;
        try {
            for (int k = from; k <= from + 8; k += 2) {
                array[k + offset] = k + 1;
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            array[9] = e.getMessage().hashCode();
        }
        return Arrays.hashCode(array);
    }

    static final VarHandle WIDE, ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, java.nio.ByteOrder.BIG_ENDIAN);

    static {
        try {
            WIDE = MethodHandles.lookup().findVarHandle(Cell.class, "wide", long.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Plain accesses and those of handles reach the same memory. */
    static long aliasedHandles(int i) {
        Cell cell = new Cell();
        int[] ints = new int[2];
        byte[] bytes = new byte[8];
        long sum = 0;
        for (int k = 0; k < 3; k++) {
            cell.wide += i;
            ints[1] += k;
            bytes[3]++;
            sum += (long) WIDE.getAndAdd(cell, 5L) + (int) ELEMENT.getAndSet(ints, 1, i) + (int) VIEW.get(bytes, 0);
            sum += cell.wide + ints[1];
            WIDE.set(cell, sum);
            VIEW.set(bytes, 1, i);
            sum += cell.wide + bytes[3];
        }
        return sum;
    }

    /** A clone has the elements of its original, and is not the same. */
    static long clones(int i) {
        int[] a = {i, 2}, b = a.clone();
        b[0]++;
        a[1] = 9;
        Object[] c = i < LATE ? new String[] {"a"} : new Integer[] {i};
        Object[] d = c.clone();
        d[0] = "b";
        return a[0] + 10 * b[0] + 100 * b[1] + c[0].hashCode() + d[0].hashCode();
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static long retargeted(int i) {
        try {
            int before = (int) INVOKER.invokeExact();
            if (i % 1000 == 999) {
                SITE.setTarget(MethodHandles.constant(int.class, i));
            }
            return 10_000L * before + (int) INVOKER.invokeExact();
        } catch (Throwable t) {
            throw new AssertionError(t);
        }
    }

    static long classes(int i) {
        Class<?>[] classes = {int.class, void.class, Object.class, int[].class, Object[].class, Comparable.class, String.class, Cloneable.class};
        Class<?> c = classes[i % 8], d = classes[i / 8 % 8];
        Object o = new Object[] {null, "a", INTS, classes, 1}[i % 5];
        return (c.isAssignableFrom(d) ? 1 : 0) + (c.isInstance(o) ? 2 : 0) + (Object.class.isAssignableFrom(c) ? 4 : 0)
            + (Comparable.class.isInstance(o) ? 8 : 0) + (int.class.isInstance(o) ? 16 : 0) + (Cloneable.class.isAssignableFrom(d) ? 32 : 0)
            + java.lang.reflect.Array.newInstance(c, i % 7 - 1).getClass().getName().hashCode();
    }

    static long superclasses(int i) {
        Class<?>[] classes = {int.class, void.class, Object.class, int[].class, String[].class, Comparable.class, Integer.class, java.util.Stack.class};
        long sum = 0;
        for (Class<?> c = classes[i % 8]; c != null; c = c.getSuperclass()) sum = sum * 31 + c.getName().hashCode();
        return sum + (Object.class.getSuperclass() == null ? 1 : 0) + (Comparable.class.getSuperclass() == null ? 2 : 0)
            + (String[].class.getSuperclass() == Object.class ? 4 : 0) + (Long.class.getSuperclass() == Number.class ? 8 : 0)
            + (new Object[] {"a", INTS, 1}[i % 3].getClass().getSuperclass() == Object.class ? 16 : 0);
    }

    static long fused(int i) {
        return Double.doubleToLongBits(Math.fma(i / 3.0, 0.1, -i / 30.0)) + Float.floatToIntBits(Math.fma(i / 3f, 0.1f, -i / 30f));
    }

    /** One constant is both an operand in a register and an immediate count, among many live values. */
    static long sameConstantTwice(int i) {
        int a = i + 1, b = i * 3, c = i ^ 5, d = i - 9, e = i * i, eight = 8;
        return Integer.rotateLeft(eight, eight) + a * 31L + b * 37L + c * 41L + d * 43L + e * 47L + a + b + c + d + e;
    }

    public static void main(String[] args) {
        run("wrong constants", Speculation::wrongConstants);
        run("wrong fields", Speculation::wrongFields);
        run("late escape", Speculation::lateEscape);
        run("guarded loads", Speculation::guardedLoads);
        run("wrapping indexes", Speculation::wrappingIndexes);
        run("aliased handles", Speculation::aliasedHandles);
        run("clones", Speculation::clones);
        run("retargeted", Speculation::retargeted);
        run("classes", Speculation::classes);
        run("superclasses", Speculation::superclasses);
        run("fused", Speculation::fused);
        run("same constant twice", Speculation::sameConstantTwice);
    }
}
