// jdk: 25
// java.io: streams, random access, and the questions and changes of File.
import module java.base;

public class ClassicFiles {
    public static void main(String[] args) throws Exception {
        byte[] big = new byte[3_000_001];
        new Random(7).nextBytes(big);
        try (var out = new FileOutputStream("big")) {
            out.write(big, 1, big.length - 1);
            out.getFD().sync();
        }
        try (var out = new FileOutputStream("big", true)) {
            out.write(0x1ff);
            show("append position", () -> out.getChannel().position());
            show("slice past the end", () -> { out.write(big, big.length, 1); return null; });
            show("null array", () -> { out.write(null, 0, 1); return null; });
        }
        try (var in = new FileInputStream("big")) {
            byte[] copy = new byte[big.length];
            show("one large read", () -> List.of(in.read(copy), Arrays.mismatch(copy, 0, 3_000_000, big, 1, big.length), copy[3_000_000]));
            show("at the end", () -> List.of(in.read(), in.read(copy), in.read(copy, 0, 0), in.available()));
            show("skip back", () -> List.of(in.skip(-10), in.available()));
            show("skip before the start", () -> in.skip(-4_000_000));
        }
        var closed = new RandomAccessFile("r", "rwd");
        closed.writeLong(-1);
        closed.setLength(20);
        show("grown", () -> List.of(closed.length(), closed.getFilePointer(), closed.read()));
        show("negative length", () -> { closed.setLength(-1); return null; });
        closed.close();
        show("closed length", closed::length);
        show("closed write", () -> { closed.write(1); return null; });
        show("closed sync", () -> { closed.getFD().sync(); return null; });
        show("trailing slash", () -> new FileInputStream("r/").read());
        show("empty name", () -> new FileInputStream(""));
        show("devices", () -> List.of(new FileInputStream("/dev/zero").read(new byte[70_000]), new FileInputStream("/dev/null").available()));
        show("full device", () -> { new FileOutputStream("/dev/full").write(1); return null; });
        show("console", System::console);

        File file = new File("dir/gr\u00fc\u00df \ud83d\ude00");
        show("create", () -> List.of(file.getParentFile().mkdir(), file.createNewFile(), file.createNewFile(), new File("/").createNewFile()));
        show("list", () -> List.of(new File("dir").list()[0].equals(file.getName()), file.isFile(), file.isDirectory(), new File("").exists()));
        show("times", () -> List.of(file.setLastModified(1_234_567_890_123L), file.lastModified(), new File("gone").setLastModified(1)));
        Callable<?> permissions = () -> PosixFilePermissions.toString(Files.getPosixFilePermissions(file.toPath()));
        show("permissions", () -> List.of(file.setReadable(true, false), file.setExecutable(true), file.canExecute(), file.setReadOnly(), permissions.call()));
        show("space", () -> List.of(file.getTotalSpace() > 0, file.getUsableSpace() <= file.getTotalSpace(), new File("gone").getFreeSpace()));
        Files.createSymbolicLink(Path.of("link"), Path.of("dir"));
        Files.createSymbolicLink(Path.of("loop"), Path.of("loop"));
        String here = new File(".").getCanonicalPath();
        for (String path : List.of("link/../r", "link/gone/../x", "gone/./a/../../link", "r/below", "loop/x", "/..", "/gone/../..")) {
            show("canonical " + path, () -> new File(path).getCanonicalPath().replace(here, "."));
        }
        show("canonical, too long", () -> new File("n".repeat(5000)).getCanonicalPath());
        show("remove", () -> List.of(new File("dir").delete(), file.renameTo(new File("moved")), new File("link").delete(), new File("dir").delete()));
        show("temporary", () -> File.createTempFile("p".repeat(300), ".s", new File(".")).getName().length());
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + Arrays.deepToString(new Object[] {outcome}));
    }
}
