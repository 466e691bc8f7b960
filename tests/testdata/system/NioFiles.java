// java.nio.file and file channels: attributes, stores, directory streams, copies, transfers, mappings and pipes.
import module java.base;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.*;

public class NioFiles {
    public static void main(String[] args) throws Exception {
        Path dir = Files.createDirectory(Path.of("dir"));
        Path file = Files.writeString(dir.resolve("f"), "0123456789".repeat(100_000));
        Path link = Files.createSymbolicLink(Path.of("link"), file);
        show("unix view", () -> new TreeMap<>(Files.readAttributes(file, "unix:size,nlink,uid,gid,owner,group,isRegularFile,rdev")));
        var users = FileSystems.getDefault().getUserPrincipalLookupService();
        show("principals", () -> List.of(users.lookupPrincipalByName("root").hashCode(), users.lookupPrincipalByGroupName("root").hashCode()));
        show("no such user", () -> users.lookupPrincipalByName("no such user"));
        show("same owner", () -> Files.setOwner(file, Files.getOwner(file)));
        for (String time : List.of("1969-12-31T23:59:58Z", "2100-01-01T00:00:00.123456789Z")) {
            var view = Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS);
            view.setTimes(FileTime.from(Instant.parse(time)), null, null);
            show("time of a link", () -> view.readAttributes().lastModifiedTime());
        }
        show("extended attributes", () -> {
            var view = Files.getFileAttributeView(file, UserDefinedFileAttributeView.class);
            view.write("colour", ByteBuffer.wrap(new byte[] {1, 2, 3}));
            var seen = List.of(view.list(), view.size("colour"), view.read("colour", ByteBuffer.allocate(9)));
            view.delete("colour");
            return List.of(seen, view.list());
        });
        show("store", () -> List.of(Files.getFileStore(file).type(), Files.getFileStore(file).getBlockSize(), Files.getFileStore(Path.of("/proc"))));
        show("access", () -> List.of(Files.isReadable(file), Files.isExecutable(file), Files.notExists(Path.of("gone"))));
        show("real path of a missing file", () -> Path.of("dir/gone").toRealPath());
        show("real path below a file", () -> Path.of("dir/f/x").toRealPath());
        show("no following", () -> Files.newByteChannel(link, READ, NOFOLLOW_LINKS));
        show("copy", () -> Files.mismatch(file, Files.copy(link, Path.of("copy"))));
        show("copy without a size", () -> Files.size(Files.copy(Path.of("/proc/version"), Path.of("version"))) > 0);
        for (int i = 0; i < 700; i++) Files.createFile(dir.resolve("entry with a long name " + i));
        try (var stream = (SecureDirectoryStream<Path>) Files.newDirectoryStream(dir)) {
            show("entries", () -> StreamSupport.stream(stream.spliterator(), false).distinct().count());
            stream.move(Path.of("entry with a long name 1"), stream, Path.of("short"));
            show("relative to a stream", () -> stream.getFileAttributeView(Path.of("short"), BasicFileAttributeView.class).readAttributes().size());
            stream.deleteFile(Path.of("short"));
            show("deleted", () -> stream.newByteChannel(Path.of("short"), Set.of(READ)));
        }

        try (var from = FileChannel.open(file, READ, WRITE); var to = FileChannel.open(Path.of("to"), CREATE, READ, WRITE)) {
            show("transfer to", () -> List.of(from.transferTo(5, 500_000, to), from.position(), to.position()));
            show("transfer from", () -> List.of(to.transferFrom(from, 400_000, 2_000_000), from.position(), to.size()));
            show("scatter", () -> to.position(0).read(new ByteBuffer[] {ByteBuffer.allocate(3), ByteBuffer.allocateDirect(4)}));
            show("read past the end", () -> to.read(ByteBuffer.allocate(1), 1L << 40));
            to.force(false);
            var mapped = from.map(FileChannel.MapMode.READ_WRITE, 12_345, 50_000).load();
            show("mapped", () -> List.of(mapped.isLoaded(), mapped.get(0), ((MappedByteBuffer) mapped.put(1, (byte) 'x')).force(1, 1), Files.readAllBytes(file)[12_346]));
            try (var arena = Arena.ofConfined()) {
                var huge = to.map(FileChannel.MapMode.READ_WRITE, 0, 40L << 30, arena);
                huge.set(ValueLayout.JAVA_LONG, 39L << 30, 42);
                huge.asSlice(0, 4096).unload();
                show("larger than the VM's range", () -> List.of(huge.get(ValueLayout.JAVA_LONG, 39L << 30), huge.get(ValueLayout.JAVA_BYTE, 0)));
            }
            to.truncate(0);

            var pipe = Pipe.open();
            pipe.source().configureBlocking(false);
            show("empty pipe", () -> pipe.source().read(ByteBuffer.allocate(1)));
            show("file to pipe", () -> List.of(from.transferTo(0, 20_000, pipe.sink()), pipe.source().read(ByteBuffer.allocate(30_000))));
            pipe.source().close();
            show("broken pipe", () -> pipe.sink().write(ByteBuffer.allocate(1)));
        }
        try (var channel = AsynchronousFileChannel.open(file, READ, WRITE)) {
            show("asynchronous", () -> List.of(channel.read(ByteBuffer.allocate(9), 999_995).get(), channel.lock().get().isShared()));
        }
        try (var watcher = FileSystems.getDefault().newWatchService()) {
            var key = dir.register(watcher, StandardWatchEventKinds.ENTRY_MODIFY);
            Files.writeString(file, "more", APPEND);
            show("watched", () -> watcher.take().pollEvents().getFirst().context());
            key.cancel();
            show("watching a file", () -> file.register(watcher, StandardWatchEventKinds.ENTRY_MODIFY));
        }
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
