// wait, sleep, park and join: their thread states, wake-ups and interrupts.
// javac: -XDstringConcat=inline
import java.util.concurrent.locks.LockSupport;

public class Waiting {
    interface Blocking { void run() throws InterruptedException; }

    static final Object LOCK = new Object();
    static int ticket;

    static void interrupt(String label, Thread.State state, Blocking call) throws InterruptedException {
        Runnable attempt = () -> {
            try {
                call.run();
                System.out.println(label + " returned " + Thread.interrupted());
            } catch (InterruptedException e) {
                System.out.println(label + " " + e.getMessage() + " " + Thread.interrupted());
            }
        };
        Thread thread = Thread.ofPlatform().start(attempt);
        while (thread.getState() != state) Thread.yield();
        System.gc();
        thread.interrupt();
        thread.join();
        Thread.currentThread().interrupt(); // Now with the interrupt already pending.
        attempt.run();
    }

    public static void main(String[] args) throws Exception {
        Thread idle = Thread.ofPlatform().daemon().start(() -> { while (true) LockSupport.park(); });
        interrupt("wait", Thread.State.WAITING, () -> { synchronized (LOCK) { while (true) LOCK.wait(); } });
        interrupt("timed wait", Thread.State.TIMED_WAITING, () -> { synchronized (LOCK) { while (true) LOCK.wait(Long.MAX_VALUE); } });
        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interrupt("join", Thread.State.WAITING, idle::join);
        interrupt("park", Thread.State.WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.park(); });
        interrupt("timed park", Thread.State.TIMED_WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.parkNanos(Long.MAX_VALUE); });

        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        LockSupport.parkNanos(1000);
        LockSupport.parkUntil(1);
        Thread.sleep(1, 1);
        synchronized (LOCK) {
            synchronized (LOCK) { LOCK.wait(1); }
            System.out.println("still held " + Thread.holdsLock(LOCK));
            try { LOCK.wait(-1); } catch (IllegalArgumentException e) { System.out.println(e); }
        }

        Thread[] players = new Thread[3];
        for (int n = 0; n < players.length; n++) {
            int mine = n;
            players[n] = Thread.ofPlatform().start(() -> {
                for (int round = 0; round < 100; round++) {
                    synchronized (LOCK) {
                        try { while (ticket % 3 != mine) LOCK.wait(); } catch (InterruptedException e) { throw new Error(e); }
                        ticket++;
                        LOCK.notifyAll();
                    }
                }
            });
        }
        for (Thread player : players) player.join();
        System.out.println(ticket);
    }
}
