// Serialization: the exact bytes, constructors that are skipped, cycles, records and lambdas.
// javac: -XDstringConcat=inline
import java.io.*;
import java.util.*;
import java.util.function.IntSupplier;

public class Serialized {
    static class Base { int fresh = 1; Base() { System.out.println("Base()"); } }
    static class Node extends Base implements Serializable {
        static final Object FORCES_INITIALIZER = new Object();
        final long id;
        transient String note = "dropped";
        double[] weights = {0.5, -0.0};
        Node next = this;
        Node(long id) { this.id = id; fresh = 2; System.out.println("Node()"); }
        private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); note += " restored"; }
    }
    record Point(int x, Thread.State state) implements Serializable {}

    static byte[] write(Object value) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) { out.writeObject(value); }
        return bytes.toByteArray();
    }

    static Object read(byte[] bytes) throws Exception { return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject(); }

    public static void main(String[] args) throws Exception {
        byte[] bytes = write(new Node(1L << 40));
        System.out.println(HexFormat.of().formatHex(bytes));
        Node node = (Node) read(bytes);
        System.out.println(node.id + " " + node.fresh + " " + node.note + " " + Arrays.toString(node.weights) + (node.next == node));
        Point point = (Point) read(write(new Point(3, Thread.State.BLOCKED)));
        int captured = point.x();
        IntSupplier lambda = (IntSupplier) read(write((IntSupplier & Serializable) () -> captured * 2));
        System.out.println(point.state() + " " + lambda.getAsInt() + " " + read(write(new TreeMap<>(Map.of("a", 1, "b", 2)))));
        try { write(new Object[] {new Object()}); } catch (NotSerializableException e) { System.out.println(e); }
    }
}
