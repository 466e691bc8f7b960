// Monitors: exclusion, recursion, contention, and identity hashes that outlast locking and moving.
// javac: -XDstringConcat=inline
public class Locking {
    static int byClass, byBlock;
    static volatile int turn;

    static synchronized void bump() { byClass++; }

    static boolean nest(Object[] locks, int depth) {
        if (depth == 200) {
            System.gc();
            return Thread.holdsLock(locks[0]) && Thread.holdsLock(locks[locks.length - 1]);
        }
        synchronized (locks[depth % locks.length]) { return nest(locks, depth + 1); }
    }

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        Thread[] threads = new Thread[4];
        for (int n = 0; n < threads.length; n++) {
            threads[n] = Thread.ofPlatform().start(() -> {
                for (int i = 0; i < 10_000; i++) {
                    bump();
                    synchronized (lock) { synchronized (lock) { byBlock += new int[1].length; } }
                }
            });
        }
        for (Thread thread : threads) thread.join();
        System.out.println(byClass + " " + byBlock);

        Object[] locks = new Object[30];
        for (int n = 0; n < locks.length; n++) locks[n] = new Object();
        System.out.println(nest(locks, 0) + " " + Thread.holdsLock(locks[0]));

        Object fresh = new Object();
        int hash;
        Thread blocked = new Thread(() -> { synchronized (fresh) { System.out.println("entered"); } });
        synchronized (fresh) {
            hash = fresh.hashCode();
            blocked.start();
            while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
            System.gc();
            System.out.println("leaving " + (hash == fresh.hashCode()));
        }
        blocked.join();
        System.out.println(hash == System.identityHashCode(fresh));

        // A thread that spins on a volatile must see the write, and must not hold up a collection.
        Thread spinner = Thread.ofPlatform().start(() -> { turn = 1; while (turn != 2) {} });
        while (turn != 1) Thread.yield();
        System.gc();
        turn = 2;
        spinner.join();
        try { lock.notify(); } catch (IllegalMonitorStateException e) { System.out.println(e); }
        try { lock.wait(); } catch (IllegalMonitorStateException e) { System.out.println(e); }
    }
}
