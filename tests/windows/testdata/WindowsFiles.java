// Files with Windows's paths, sharing, attributes and rights.
import module java.base;

public class WindowsFiles {
    static Path dir;

    public static void main(String[] args) throws Exception {
        dir = Files.createTempDirectory("näme with spaces 火");
        names();
        sharing();
        attributes();
        channels();
        watching();
        try (Stream<Path> all = Files.walk(dir)) {
            for (Path p : all.sorted(Comparator.reverseOrder()).toList()) Files.delete(p);
        }
        show("removed", () -> Files.exists(dir));
    }

    static void names() throws Exception {
        File file = dir.resolve("Mixed Case.txt").toFile();
        show("created", () -> List.of(file.createNewFile(), file.createNewFile(), dir.toFile().createNewFile()));
        show("case", () -> new File(dir.toFile(), "MIXED case.TXT").getCanonicalPath());
        show("real", () -> dir.resolve("mixed case.txt").toRealPath());
        show("absent tail", () -> new File(dir.toFile(), "a/../b/./c").getCanonicalPath());
        show("wildcard", () -> new File(dir.toFile(), "a*").getCanonicalPath().isEmpty());
        show("rooted", () -> new File("\\no such").getCanonicalPath().substring(1));
        show("drive-relative", () -> new File(System.getProperty("user.dir").substring(0, 2) + "x").getAbsolutePath().equals(new File("x").getAbsolutePath()));
        show("roots", () -> Arrays.asList(File.listRoots()).contains(dir.getRoot().toFile()));
        show("device", () -> {
            try (var out = new FileOutputStream("NUL"); var in = new FileInputStream("NUL")) {
                out.write(new byte[10]);
                return List.of(in.read(), new File("NUL").exists(), new File("NUL").createNewFile());
            }
        });
        show("missing", () -> new FileInputStream(dir.resolve("no/such").toFile()));
        show("folder as a file", () -> new FileInputStream(dir.toFile()));
        show("not a folder", () -> Files.newDirectoryStream(dir.resolve("absent")));

        Path deep = dir.resolve(("d".repeat(60) + "\\").repeat(6));
        show("long", () -> {
            File leaf = new File(Files.createDirectories(deep).toFile(), "leaf");
            try (var out = new FileOutputStream(leaf)) { out.write(7); }
            return List.of(leaf.length(), List.of(deep.toFile().list()), leaf.renameTo(new File(deep.toFile(), "other")), Files.readAllBytes(deep.resolve("other"))[0]);
        });
        show("listing", () -> {
            try (Stream<Path> all = Files.list(dir)) { return all.map(p -> p.getFileName().toString().length()).sorted().toList(); }
        });
    }

    static void sharing() throws Exception {
        Path path = Files.writeString(dir.resolve("shared"), "content");
        try (var in = new FileInputStream(path.toFile())) {
            show("delete under a stream", () -> path.toFile().delete());
            show("move under a stream", () -> Files.move(path, dir.resolve("moved")));
        }
        try (var channel = FileChannel.open(path)) {
            show("move under a channel", () -> Files.move(Files.move(path, dir.resolve("moved")), path));
        }
        show("copy", () -> Files.readString(Files.copy(path, dir.resolve("copy"), StandardCopyOption.COPY_ATTRIBUTES)));
        show("copy again", () -> Files.copy(path, dir.resolve("copy")));
        show("replace", () -> Files.move(dir.resolve("copy"), path, StandardCopyOption.ATOMIC_MOVE));
        show("link", () -> Files.isSameFile(Files.createLink(dir.resolve("hard"), path), path));
        show("delete on close", () -> {
            Files.newByteChannel(dir.resolve("brief"), StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE).close();
            return Files.exists(dir.resolve("brief"));
        });
    }

    static void attributes() throws Exception {
        Path path = Files.writeString(dir.resolve("marked"), "x");
        File file = path.toFile();
        show("times", () -> List.of(file.setLastModified(1_234_567_890_123L), file.lastModified(), Files.getLastModifiedTime(path),
                Files.getLastModifiedTime(Files.setLastModifiedTime(path, FileTime.from(Instant.parse("2001-02-03T04:05:06.7654321Z"))))));
        show("read-only", () -> List.of(file.setReadOnly(), file.canWrite(), Files.isWritable(path), file.delete(), file.setWritable(true), file.canWrite()));
        show("hidden", () -> List.of(Files.isHidden(Files.setAttribute(path, "dos:hidden", true)), file.isHidden()));
        show("access", () -> List.of(Files.isReadable(path), Files.isWritable(path), Files.isExecutable(path)));
        show("owner", () -> Files.getOwner(path));
        AclFileAttributeView view = Files.getFileAttributeView(path, AclFileAttributeView.class);
        show("rights", view::getAcl);
        AclEntry own = AclEntry.newBuilder().setType(AclEntryType.ALLOW).setPrincipal(Files.getOwner(path)).setPermissions(AclEntryPermission.values()).build();
        show("new rights", () -> {
            view.setAcl(List.of(own));
            return view.getAcl();
        });
        show("principal", () -> path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(System.getProperty("user.name")));
        show("no principal", () -> path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("no such user"));
        show("store", () -> List.of(Files.getFileStore(path).type(), Files.getFileStore(path).getTotalSpace() == file.getTotalSpace(), Files.getFileStore(path).getBlockSize()));
        show("type", () -> Files.probeContentType(Path.of("a.html")));
    }

    static void channels() throws Exception {
        Path path = Files.write(dir.resolve("data"), new byte[70_001]);
        try (var a = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE); var tail = FileChannel.open(path, StandardOpenOption.APPEND)) {
            show("at a position", () -> List.of(a.position(5).write(ByteBuffer.wrap(new byte[] {9}), 70_000), a.read(ByteBuffer.allocate(9), 70_001), a.position()));
            show("append", () -> List.of(tail.write(new ByteBuffer[] {ByteBuffer.allocate(2), ByteBuffer.allocate(3)}), a.size()));
            for (var mode : List.of(FileChannel.MapMode.READ_ONLY, FileChannel.MapMode.PRIVATE, FileChannel.MapMode.READ_WRITE)) {
                show("map " + mode, () -> {
                    try (Arena arena = Arena.ofConfined()) {
                        MemorySegment part = a.map(mode, 69_999, 7, arena);
                        if (!part.isReadOnly()) part.fill((byte) mode.toString().length()).force();
                    }
                    return Arrays.toString(Arrays.copyOfRange(Files.readAllBytes(path), 69_999, 70_002));
                });
            }
            try (FileLock lock = a.lock(0, 10, false)) {
                show("locked twice", () -> tail.tryLock(5, 10, false));
            }
            show("truncate", () -> a.truncate(3).size());
        }
        try (var async = AsynchronousFileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            show("asynchronous", () -> List.of(async.write(ByteBuffer.allocate(4), 10).get(), async.read(ByteBuffer.allocate(99), 2).get(),
                    async.read(ByteBuffer.allocate(1), 14).get(), async.lock().get().isValid()));
        }
    }

    static void watching() throws Exception {
        try (WatchService service = dir.getFileSystem().newWatchService()) {
            Path folder = Files.createDirectory(dir.resolve("watched"));
            WatchKey key = folder.register(service, StandardWatchEventKinds.ENTRY_CREATE);
            for (String name : List.of("first", "second")) {
                Files.createFile(folder.resolve(name));
                show("watched", () -> List.of(service.take().pollEvents().getFirst().context(), key.reset()));
            }
            key.cancel();
            folder.register(service, StandardWatchEventKinds.ENTRY_DELETE);
        }
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + String.valueOf(outcome).replace(dir.toString(), "DIR"));
    }
}
