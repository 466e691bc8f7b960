// Outcomes that the memory model forbids, and that a CPU with weak order gives if a barrier is missing.
// An emulator on x86 cannot give most of them. On an Arm machine, pass a larger number of rounds, such as 20000.
import java.lang.invoke.*;
import java.util.concurrent.CyclicBarrier;
import java.util.function.*;

public class Litmus {
    static final int CELLS = 512, STRIDE = 16;

    record Frozen(int value) {}

    static final class Cell {
        int x, y, first, second;
        volatile int u, v;
        Object shared;
    }

    static final VarHandle X = handle("x"), Y = handle("y");

    static VarHandle handle(String field) {
        try {
            return MethodHandles.lookup().findVarHandle(Cell.class, field, int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Two threads go through the same cells, and wait a little for each other so that they meet. */
    static final class Race {
        final CyclicBarrier barrier = new CyclicBarrier(2);
        final Cell[] cells = new Cell[CELLS];
        volatile int leftAt, rightAt;

        void sweep(Consumer<Cell> actor, boolean isLeft) {
            try {
                barrier.await();
                for (int i = 0; i < CELLS; i++) {
                    if (i % STRIDE == 0) {
                        if (isLeft) leftAt = i; else rightAt = i;
                        for (int spin = 0; spin < 200 && (isLeft ? rightAt : leftAt) < i; spin++) Thread.onSpinWait();
                    }
                    actor.accept(cells[i]);
                }
                barrier.await();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
    }

    static int rounds = 4;

    static void test(String name, Consumer<Cell> left, Consumer<Cell> right, Predicate<Cell> forbidden) throws Exception {
        Race race = new Race();
        Thread other = new Thread(() -> {
            for (int round = 0; round < rounds; round++) race.sweep(right, false);
        });
        other.start();
        int seen = 0;
        for (int round = 0; round < rounds; round++) {
            java.util.Arrays.setAll(race.cells, i -> new Cell());
            race.leftAt = race.rightAt = 0;
            race.sweep(left, true);
            for (Cell c : race.cells) if (forbidden.test(c)) seen++;
        }
        other.join();
        System.out.println(name + ": " + seen + " forbidden");
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) rounds = Integer.parseInt(args[0]);
        Predicate<Cell> neither = c -> c.first == 0 && c.second == 0, flagAlone = c -> c.first == 1 && c.second == 0;

        test("store buffering, volatile", c -> { c.u = 1; c.first = c.v; }, c -> { c.v = 1; c.second = c.u; }, neither);
        test("store buffering, fences", c -> { c.x = 1; VarHandle.fullFence(); c.first = c.y; },
            c -> { c.y = 1; VarHandle.fullFence(); c.second = c.x; }, neither);
        test("store buffering, updates", c -> { X.getAndAdd(c, 1); c.first = (int) Y.getVolatile(c); },
            c -> { Y.compareAndSet(c, 0, 1); c.second = (int) X.getVolatile(c); }, neither);
        test("load buffering", c -> { c.first = c.u; c.v = 1; }, c -> { c.second = c.v; c.u = 1; }, c -> c.first == 1 && c.second == 1);
        test("message, volatile", c -> { c.x = 1; c.u = 1; }, c -> { c.first = c.u; c.second = c.x; }, flagAlone);
        test("message, release and acquire", c -> { c.x = 1; Y.setRelease(c, 1); },
            c -> { c.first = (int) Y.getAcquire(c); c.second = c.x; }, flagAlone);
        test("message, lock", c -> { synchronized (c) { c.x = 1; c.y = 1; } },
            c -> { synchronized (c) { c.first = c.y; c.second = c.x; } }, c -> c.first != c.second);
        test("exclusion", c -> { synchronized (c) { c.x++; } }, c -> { synchronized (c) { c.x++; } }, c -> c.x != 2);
        test("final field", c -> c.shared = new Frozen(1), c -> {
            Object seen = c.shared;
            if (seen != null) { c.first = 1; c.second = seen instanceof Frozen f ? f.value : 0; }
        }, flagAlone);
        test("array's header", c -> c.shared = new int[5], c -> {
            Object seen = c.shared;
            if (seen != null) { c.first = 1; c.second = seen instanceof int[] a && a.length == 5 && a[4] == 0 ? 1 : 0; }
        }, flagAlone);
    }
}
