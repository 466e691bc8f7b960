// A hot loop over a shared segment stops when another thread closes it, and never reads what is freed.
// jdk: 25
import java.lang.foreign.*;
import java.util.concurrent.atomic.AtomicInteger;

public class ClosedSegments {
    static long sum(MemorySegment segment, long turns) {
        long sum = 0;
        for (long i = 0; i < turns; i++) {
            int value = segment.get(ValueLayout.JAVA_INT, (i & 1023) * 4);
            if (value != 0x01010101) throw new AssertionError("read " + value);
            sum += value;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        var stopped = new AtomicInteger();
        for (int round = 0; round < 5; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(4096, 4).fill((byte) 1);
            for (int i = 0; i < 20; i++) sum(segment, 500);
            Thread reader = Thread.ofPlatform().start(() -> {
                try {
                    sum(segment, Long.MAX_VALUE);
                } catch (IllegalStateException closed) {
                    stopped.incrementAndGet();
                }
            });
            Thread.sleep(100);
            arena.close();
            reader.join();
        }
        System.out.println("stopped: " + stopped);
        for (long offset : new long[] {-4, 4096, Long.MIN_VALUE, 1L << 32}) {
            try {
                MemorySegment.ofArray(new int[1024]).get(ValueLayout.JAVA_INT, offset);
            } catch (IndexOutOfBoundsException e) {
                System.out.println("outside: " + offset);
            }
        }
    }
}
