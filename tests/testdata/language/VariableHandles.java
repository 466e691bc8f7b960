// VarHandles on fields, arrays and buffers, which reach memory through Unsafe.
import java.lang.invoke.*;
import java.nio.*;
import java.util.*;

public class VariableHandles {
    byte before = 1, small = 2, after = 3;
    volatile long wide;
    String text = "old";
    static double shared;

    public static void main(String[] args) throws Exception {
        var lookup = MethodHandles.lookup();
        var object = new VariableHandles();
        VarHandle small = lookup.findVarHandle(VariableHandles.class, "small", byte.class);
        VarHandle wide = lookup.findVarHandle(VariableHandles.class, "wide", long.class);
        VarHandle text = lookup.findVarHandle(VariableHandles.class, "text", String.class);
        VarHandle shared = lookup.findStaticVarHandle(VariableHandles.class, "shared", double.class);
        System.out.println(List.of((byte) small.getAndAdd(object, (byte) -4), object.before, object.small, object.after));
        wide.setRelease(object, 1L << 40);
        System.out.println(List.of((long) wide.getAndBitwiseOr(object, 5L), wide.compareAndSet(object, 0L, 1L), (long) wide.getAcquire(object)));
        System.out.println(List.of(text.compareAndSet(object, "old", "new"), (String) text.compareAndExchange(object, "old", "lost"), object.text));
        System.out.println(List.of((double) shared.getAndSet(2.5), VariableHandles.shared));
        VarHandle.fullFence();

        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        Object[] strings = new String[2];
        element.setVolatile(strings, 1, "stored");
        System.out.println(Arrays.toString(strings));
        try { element.set(strings, 0, (Object) 1); } catch (ArrayStoreException e) { System.out.println(e.getClass()); }
        try { element.set(strings, 2, ""); } catch (IndexOutOfBoundsException e) { System.out.println(e); }
        try { text.getAndAdd(object, ""); } catch (UnsupportedOperationException e) { System.out.println(e.getClass()); }

        byte[] bytes = new byte[12];
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN).set(bytes, 3, 0x0102030405060708L);
        ByteBuffer direct = ByteBuffer.allocateDirect(16).put(bytes).putFloat(1.5f).flip();
        int[] swapped = new int[4];
        direct.asIntBuffer().get(swapped);
        System.out.println(List.of(Arrays.toString(bytes), Arrays.toString(swapped), direct.order(ByteOrder.LITTLE_ENDIAN).getLong(3)));
    }
}
