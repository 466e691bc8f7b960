// OutOfMemoryError can be survived, and comes only after soft references are cleared.
// javac: -XDstringConcat=inline
// flags: -Xmx16m -XX:MaxDirectMemorySize=4m
// stress: 20000
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;

public class Exhaustion {
    static Object[] chain;

    public static void main(String[] args) {
        System.out.println(Runtime.getRuntime().maxMemory() <= 16 << 20);
        try { chain = new Object[100 << 20]; } catch (OutOfMemoryError e) { System.out.println(e); }
        try { chain = new long[100][1 << 20]; } catch (OutOfMemoryError e) { System.out.println(e); }
        for (int size : new int[] {100_000, 1000}) {
            var soft = new SoftReference<>(new byte[1 << 20]);
            long filled = 0;
            try {
                for (;; filled += size) chain = new Object[] {chain, new byte[size]};
            } catch (OutOfMemoryError e) {
                chain = null;
                System.out.println(e.getMessage() + " " + (filled > 6 << 20) + " " + soft.get());
            }
        }
        // Direct buffers are freed by collecting the objects that own them.
        long total = 0;
        for (int n = 0; n < 10; n++) total += ByteBuffer.allocateDirect(1 << 20).capacity();
        System.out.println(total);
    }
}
