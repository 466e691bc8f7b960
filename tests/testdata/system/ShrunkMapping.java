// Every way of touching a mapped file that has shrunk throws InternalError, interpreted and compiled.
import static java.nio.file.StandardOpenOption.*;

import java.lang.invoke.*;
import java.nio.*;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

public class ShrunkMapping {
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static volatile double sink;

    interface Access { void on(ByteBuffer mapping); }

    static boolean fails(Access access, ByteBuffer mapping) throws Exception {
        try {
            access.on(mapping);
            for (int i = 0; i < 2000; i++) Thread.sleep(1); // compiled code reports it a little later
            return false;
        } catch (InternalError e) {
            return e.getMessage().contains("unsafe memory access");
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = new byte[300];
        Access[] accesses = {
            b -> sink = b.get(9), b -> sink = b.getChar(9), b -> sink = b.getLong(16), b -> sink = b.getDouble(16),
            b -> b.put(9, (byte) 1), b -> b.putShort(10, (short) 1000), b -> b.putInt(12, 100_000), b -> b.putFloat(12, 1.5f),
            b -> b.get(0, bytes), b -> b.put(0, bytes), b -> LONGS.setVolatile(b, 16, 5L),
        };
        try (var file = FileChannel.open(Path.of("data"), CREATE, READ, WRITE)) {
            ByteBuffer whole = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 17);
            ByteBuffer kept = whole.slice(0, 4096), lost = whole.slice(1 << 16, 4096);
            file.truncate(4096);
            for (int calls : new int[] {1, 20_000}) {
                for (Access access : accesses) {
                    for (int i = 0; i < calls; i++) access.on(kept);
                    System.out.print(fails(access, lost) + " ");
                }
                System.out.println();
            }
        }
    }
}
