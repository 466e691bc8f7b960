// A live graph stays whole while it is mutated, promoted and compacted.
// javac: -XDstringConcat=inline
// flags: -Xmx32m
// stress: 10000
import java.util.Random;

public class HeapChurn {
    static class Node implements Cloneable {
        final int id, hash = System.identityHashCode(this);
        final long[] payload;
        Node link;

        Node(int id) { this.id = id; payload = new long[1 + id % 200]; payload[payload.length - 1] = id; }

        Node copy() throws CloneNotSupportedException { return (Node) clone(); }
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        Node[] table = new Node[2000];
        for (int n = 0; n < table.length; n++) table[n] = new Node(n);
        String interned = ("made " + table.length).intern();
        System.gc();
        // Each way of storing a young object into an old one.
        for (int n = 0; n < 50_000; n++) {
            int slot = random.nextInt(table.length);
            switch (n % 4) {
                case 0 -> table[slot] = new Node(n);
                case 1 -> table[slot].link = new Node(n);
                case 2 -> System.arraycopy(new Node[] {new Node(n)}, 0, table, slot, 1);
                default -> table[slot].link = new Node(n).copy();
            }
            if (n % 20_000 == 0) table = table.clone();
            if (n % 2500 == 0) System.out.print((new byte[2 << 20])[n] + " ");
        }
        long sum = 0;
        int moved = 0;
        for (Node node : table) {
            if (node.hash != System.identityHashCode(node)) moved++;
            for (; node != null; node = node.link) sum = sum * 31 + node.id + node.payload[node.payload.length - 1];
        }
        System.out.println(sum + " " + moved + " " + (interned == ("made " + table.length).intern()));
    }
}
