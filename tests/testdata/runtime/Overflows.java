// A stack overflow runs no handler of a method that has not begun, and does not break the JDK's locks.
// flags: -Xss256k -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=exclude,*::setExclusiveOwnerThread
// stress: 20000
import java.util.concurrent.locks.ReentrantLock;

public class Overflows {
    static int balance;

    static void plain(int left) {
        try {
            balance++;
            if (left != 0) plain(left - 1);
        } finally {
            balance--;
        }
    }

    static synchronized void locked(int left) {
        try {
            balance++;
            if (left != 0) locked(left - 1);
        } finally {
            balance--;
        }
    }

    static final ReentrantLock[] LOCKS = new ReentrantLock[400];
    static int next;

    /** Takes a lock at each depth on the way back from an overflow, so that one of them has just too little room. */
    static void lockAtTheEdge() {
        try {
            lockAtTheEdge();
        } catch (StackOverflowError e) {
            if (next < LOCKS.length) {
                LOCKS[next++].lock();
                throw e;
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3000; i++) {
            plain(3);
            locked(3);
        }
        for (int round = 0; round < 3; round++) {
            try { plain(-1); } catch (StackOverflowError e) { System.out.println("plain: " + balance); }
            try { locked(-1); } catch (StackOverflowError e) { System.out.println("locked: " + balance + " " + Thread.holdsLock(Overflows.class)); }
        }

        for (int i = 0; i < 3000; i++) new ReentrantLock().lock(); // so that only recording the owner needs another frame
        java.util.Arrays.setAll(LOCKS, i -> new ReentrantLock());
        lockAtTheEdge();
        int broken = 0;
        for (ReentrantLock lock : LOCKS) {
            if (lock.isLocked() && !lock.isHeldByCurrentThread()) broken++;
        }
        System.out.println("locks without an owner: " + broken);
    }
}
