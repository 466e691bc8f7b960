// Weak, soft and phantom references, cleaners and finalizers.
// javac: -XDstringConcat=inline -Xlint:-removal
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.Semaphore;

public class Reachability {
    static Object strong = new Object();
    static volatile Phoenix risen;
    static final Semaphore DONE = new Semaphore(0);

    static class Phoenix {
        final int[] luggage = {42};
        @Override protected void finalize() { risen = this; DONE.release(); throw new Error("ignored"); }
    }

    static void collectUntilDone() throws InterruptedException {
        while (!DONE.tryAcquire()) { System.gc(); Thread.sleep(1); }
    }

    public static void main(String[] args) throws Exception {
        var queue = new ReferenceQueue<Object>();
        var kept = new WeakReference<>(strong, queue);
        var lost = new WeakReference<>(new Object(), queue);
        var soft = new SoftReference<>(new int[] {7});
        var cleared = new WeakReference<>(new Object());
        cleared.clear();
        System.gc();
        System.out.println((kept.get() == strong) + " " + lost.get() + " " + (queue.remove() == lost) + " " + soft.get()[0] + " " + cleared.refersTo(null));

        var phantom = new PhantomReference<>(strong, queue);
        System.out.println(phantom.get() + " " + phantom.refersTo(strong));
        strong = null;
        System.gc();
        System.out.println(Set.of(queue.remove(), queue.remove()).equals(Set.of(kept, phantom)) + " " + phantom.refersTo(null));

        strong = new Phoenix();
        var weakToPhoenix = new WeakReference<>(strong);
        var phantomToPhoenix = new PhantomReference<>(strong, queue);
        strong = null;
        collectUntilDone();
        System.gc();
        System.out.println(risen.luggage[0] + " " + weakToPhoenix.get() + " " + phantomToPhoenix.refersTo(risen));
        risen = null;
        Reference<?> dead;
        do System.gc(); while ((dead = queue.remove(10)) == null);
        System.out.println((dead == phantomToPhoenix) + " finalized again " + (risen != null));

        Cleaner.create().register(new Object(), DONE::release);
        collectUntilDone();
        var map = new WeakHashMap<Object, String>();
        map.put(args, "kept");
        for (int n = 0; n < 100; n++) map.put(new Object(), "lost");
        while (map.size() > 1) { System.gc(); Thread.sleep(1); }
        System.out.println(map.get(args));
    }
}
