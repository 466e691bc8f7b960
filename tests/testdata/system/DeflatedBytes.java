// Deflater gives zlib's very bytes, call by call, for any levels, strategies, flushes, dictionaries and buffers.
// An argument sets the number of streams.
import java.util.Random;
import java.util.zip.*;

public class DeflatedBytes {
    static byte[] pool(Random r) {
        byte[] p = new byte[400_000];
        r.nextBytes(p);
        for (int at = 70_000; at < p.length - 600; ) { // the start stays noise, which is stored
            int part = at / 30_000 % 4, n = 1 + r.nextInt(1 << r.nextInt(part == 0 ? 10 : 5));
            if (r.nextInt(4) < part) {
                for (int i = 0; i < Math.min(n, 6); i++) p[at++] = (byte) Long.numberOfTrailingZeros(r.nextLong() << r.nextInt(part));
            } else {
                System.arraycopy(p, at - 1 - r.nextInt(1 << r.nextInt(17)), p, at, n);
                at += n;
            }
        }
        java.util.Arrays.fill(p, 330_000, 370_000, (byte) 0);
        return p;
    }

    public static void main(String[] args) {
        byte[] pool = pool(new Random(1)), out = new byte[200_000];
        for (int seed = 0; seed < (args.length > 0 ? Integer.parseInt(args[0]) : 60); seed++) {
            Random r = new Random(seed * 7919L);
            boolean raw = r.nextInt(3) == 0, plain = seed % 3 == 0;
            Deflater d = new Deflater(r.nextInt(11) - 1, raw);
            CRC32 trace = new CRC32();
            if (r.nextInt(4) == 0) d.setDictionary(pool, r.nextInt(300_000), r.nextInt(1 << r.nextInt(17)));
            int room = 16 + r.nextInt(1 << 6 + r.nextInt(12));
            for (int pieces = 1 + r.nextInt(8); pieces > 0; pieces--) {
                int n = r.nextInt(1 << (r.nextInt(4) == 0 ? r.nextInt(10) : 10 + r.nextInt(8)));
                d.setInput(pool, r.nextInt(pool.length - n), n);
                if (!plain && r.nextInt(3) == 0) d.setLevel(r.nextInt(10));
                if (!plain && r.nextInt(5) == 0) d.setStrategy(r.nextInt(3));
                int flush = plain || r.nextBoolean() ? Deflater.NO_FLUSH : Deflater.SYNC_FLUSH + r.nextInt(2), made;
                if (pieces == 1) d.finish();
                do {
                    made = d.deflate(out, 0, room, flush);
                    trace.update(out, 0, made);
                    trace.update(made + (int) d.getBytesRead());
                } while (pieces == 1 ? !d.finished() : made == room || !d.needsInput());
            }
            System.out.println(seed + ": " + d.getBytesRead() + " to " + d.getBytesWritten() + ", " + trace.getValue() + " " + (raw ? 0 : d.getAdler()));
            d.end();
        }
    }
}
