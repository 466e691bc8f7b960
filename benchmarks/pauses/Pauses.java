/**
 * Holds a tree of a given number of MiB, and serves "requests" beside it: each makes garbage, replaces an entry of a
 * small cache, and now and then a leaf of the tree. So the young survivors are the same for any size of tree.
 */
public class Pauses {
    static final class Node {
        Node left, right;
        long value;

        Node(long value) { this.value = value; }
    }

    static final int NODE_BYTES = 24, REQUESTS = 6_000_000;
    static final Node[] cache = new Node[4096];
    static Object garbage;

    static Node tree(long nodes) {
        if (nodes == 0) return null;
        Node node = new Node(nodes);
        node.left = tree(nodes / 2);
        node.right = tree((nodes - 1) / 2);
        return node;
    }

    static long count(Node node) { return node == null ? 0 : 1 + count(node.left) + count(node.right); }

    static void serve(Node root) {
        for (int i = 0; i < REQUESTS; i++) {
            garbage = new byte[1000];
            cache[i % cache.length] = tree(7);
            if (i % 4096 == 0) {
                Node parent = root;
                for (int path = i / 4096 * 0x9e3779b9; parent.left.left != null && parent.right.left != null; path >>>= 1) {
                    parent = (path & 1) == 0 ? parent.left : parent.right;
                }
                parent.left = tree(count(parent.left));
            }
        }
    }

    public static void main(String[] args) {
        long nodes = (Long.parseLong(args[0]) << 20) / NODE_BYTES;
        Node root = tree(nodes);
        System.gc();
        serve(root); // lets the compiler and the sizes settle
        System.out.println("young");
        serve(root);
        for (int i = 0; i < 5; i++) {
            System.out.println("rebuild");
            root.left = tree(count(root.left)); // a hole of half the heap, for the collector to close
            System.out.println("full");
            System.gc();
        }
        if (count(root) != nodes) throw new AssertionError("the tree lost nodes");
    }
}
