import module java.base;

/** Links each class file on standard input, which comes after its length, and prints one line for it. */
public class Link extends ClassLoader {
    final List<String> requested = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        var in = new DataInputStream(new BufferedInputStream(System.in));
        var out = new PrintStream(new BufferedOutputStream(System.out));
        for (int length; (length = in.readInt()) >= 0; ) out.println(new Link().link(in.readNBytes(length)));
        out.flush();
    }

    @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        requested.add(name.replace('.', '/'));
        return super.loadClass(name, resolve);
    }

    String link(byte[] bytes) {
        try {
            defineClass(null, bytes, 0, bytes.length).getFields(); // links, but does not initialize
            return "linked " + String.join(" ", requested);
        } catch (Throwable e) {
            return e.getClass().getSimpleName() + " " + String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        }
    }
}
