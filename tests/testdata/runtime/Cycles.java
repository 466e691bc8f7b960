// A large old space is marked and swept while the program rewires it, drops references and loads classes.
// flags: -Xmx200m
// stress: 60000
import java.lang.ref.*;
import java.lang.reflect.Proxy;
import java.util.*;

public class Cycles {
    static final class Node {
        final int id;
        final int[] body;
        Node next;

        Node(int id, int size) {
            this.id = id;
            body = new int[size];
            Arrays.fill(body, id);
        }

        int check() {
            if (body[0] != id || body[body.length - 1] != id) throw new AssertionError("node " + id);
            return id + (next == null ? 0 : next.body[0]);
        }
    }

    public static void main(String[] args) {
        var random = new SplittableRandom(1);
        Node[] table = new Node[30_000];
        List<WeakReference<Node>> weak = new ArrayList<>();
        Object[] proxies = new Object[8];
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            int at = i < table.length ? i : random.nextInt(table.length);
            Node fresh = new Node(i, i % 20_000 == 0 ? 700_000 : 1 + random.nextInt(900));
            // The only reference to an old node moves to another, which may have been marked already.
            Node from = table[random.nextInt(table.length)], to = table[random.nextInt(table.length)];
            if (from != null && to != null) {
                to.next = from.next;
                from.next = null;
                sum += to.check();
            }
            fresh.next = table[at];
            if (fresh.next != null) fresh.next.next = null;
            table[at] = fresh;
            if (i % 50 == 0) weak.add(new WeakReference<>(fresh));
            Node revived = weak.get(random.nextInt(weak.size())).get();
            if (revived != null) revived.check();
            if (i % 5000 == 0) {
                proxies[i / 5000 % 8] = Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {Runnable.class}, (p, m, a) -> 7);
            }
        }
        for (Node node : table) sum += node.check();
        for (Object proxy : proxies) sum += proxy.hashCode();
        System.out.println(sum);
    }
}
