import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.*;
import java.lang.foreign.*;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.*;
import javax.xml.parsers.DocumentBuilderFactory;
import org.xml.sax.InputSource;

/** Tries, in each of Java's ways, what a sandbox may or may not grant. */
public class Confined {
    static final boolean WINDOWS = File.separatorChar == '\\';
    static final List<Object> kept = new ArrayList<>();

    /** Gives the result, or the simple name of what was thrown. */
    public static String attempt(String what, String target) {
        try {
            return String.valueOf(run(what, target));
        } catch (ExecutionException e) {
            return e.getCause().getClass().getSimpleName();
        } catch (Throwable e) {
            return e.getClass().getSimpleName();
        }
    }

    static Object run(String what, String target) throws Throwable {
        String[] words = what.split(" ", 2);
        return switch (words[0]) {
            case "open" -> open(words[1], target);
            case "read" -> read(words[1], Path.of(target));
            case "write" -> write(words[1], Path.of(target));
            case "connect" -> connect(words[1], new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(target)));
            case "listen" -> listen(words[1], target);
            case "ask" -> ask(words[1], target);
            case "break" -> breakSafety(words[1], target);
            default -> endless(words[1]);
        };
    }

    static String text(InputStream in) throws IOException {
        try (in) {
            return new String(in.readAllBytes());
        }
    }

    /** Takes names that a Path would refuse. */
    static Object open(String how, String name) throws IOException {
        switch (how) {
            case "input": return text(new FileInputStream(name));
            case "real": return Path.of(name).toRealPath() + " " + new File(name).getCanonicalPath() + " " + Files.isWritable(Path.of(name));
            default:
                new FileOutputStream(name).close();
                return "done";
        }
    }

    static String url(Path path) {
        return "file:" + path.toString().replace('\\', '/');
    }

    static Object read(String how, Path path) throws Exception {
        switch (how) {
            case "stream": return text(new FileInputStream(path.toString()));
            case "random":
                try (var file = new RandomAccessFile(path.toString(), "r")) {
                    return file.readLine();
                }
            case "nio": return Files.readString(path);
            case "url": return text(URI.create(url(path)).toURL().openStream());
            case "map":
                try (var file = FileChannel.open(path)) {
                    return StandardCharsets.UTF_8.decode(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()));
                }
            case "async":
                try (var file = AsynchronousFileChannel.open(path)) {
                    var buffer = ByteBuffer.allocate(99);
                    return new String(buffer.array(), 0, file.read(buffer, 0).get());
                }
            case "copy": return Files.readString(Files.copy(path, Path.of("/tmp/copy"), StandardCopyOption.REPLACE_EXISTING));
            case "entity":
                String xml = "<!DOCTYPE a [<!ENTITY e SYSTEM '" + url(path) + "'>]><a>&e;</a>";
                return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader(xml)))
                        .getDocumentElement().getTextContent();
            case "relative":
                try (var folder = (SecureDirectoryStream<Path>) Files.newDirectoryStream(Path.of("/tmp"))) {
                    return text(Channels.newInputStream(folder.newByteChannel(Path.of(".." + path), Set.of(READ))));
                }
            case "list":
                try (var names = Files.list(path)) {
                    return names.map(Path::getFileName).sorted().toList();
                }
            case "exists": return path.toFile().exists() || Files.exists(path);
            default:
                try (var watcher = path.getFileSystem().newWatchService()) {
                    return path.register(watcher, StandardWatchEventKinds.ENTRY_CREATE).isValid();
                }
        }
    }

    static Object write(String how, Path path) throws Exception {
        Path own = Files.writeString(Files.createTempFile("own", null), "new");
        switch (how) {
            case "stream" -> new FileOutputStream(path.toString()).close();
            case "random" -> new RandomAccessFile(path.toString(), "rw").close();
            case "nio" -> Files.writeString(path, "new");
            case "map" -> {
                try (var file = FileChannel.open(path, READ, WRITE); var arena = Arena.ofConfined()) {
                    file.map(FileChannel.MapMode.READ_WRITE, 0, 1, arena).fill((byte) 'N');
                }
            }
            case "touch" -> Files.setLastModifiedTime(path, FileTime.fromMillis(0));
            case "chmod" -> {
                if (WINDOWS) Files.setAttribute(path, "dos:archive", !(boolean) Files.getAttribute(path, "dos:archive"));
                else Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
            }
            case "mkdir" -> Files.createDirectory(path.resolveSibling("folder"));
            case "move" -> Files.move(Files.move(path, path.resolveSibling("moved")), path);
            case "link" -> Files.createLink(path.resolveSibling("hard"), path);
            case "steal" -> Files.createLink(own.resolveSibling("hard"), path);
            case "symlink" -> Files.createSymbolicLink(own.resolveSibling("soft"), path);
            case "unzip" -> unzip("../.." + path, Path.of("/tmp"));
            default -> Files.delete(path);
        }
        return "done";
    }

    /** Trusts the name of an entry, as careless code does. */
    static void unzip(String entry, Path folder) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry(entry));
            zip.write('z');
        }
        try (var zip = new ZipInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            Files.copy(zip, folder.resolve(zip.getNextEntry().getName()), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    static Object connect(String how, InetSocketAddress to) throws Exception {
        switch (how) {
            case "socket" -> new Socket(to.getAddress(), to.getPort()).close();
            case "channel" -> SocketChannel.open(to).close();
            case "async" -> {
                try (var channel = AsynchronousSocketChannel.open()) {
                    channel.connect(to).get();
                }
            }
            case "url" -> URI.create("http://127.0.0.1:" + to.getPort()).toURL().openConnection().connect();
            default -> {
                try (var channel = DatagramChannel.open().bind(new InetSocketAddress(to.getAddress(), 0))) {
                    channel.send(ByteBuffer.allocate(1), to);
                }
            }
        }
        return "done";
    }

    static Object listen(String how, String path) throws IOException {
        var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        switch (how) {
            case "socket" -> new ServerSocket(0, 1, loopback.getAddress()).close();
            case "channel" -> ServerSocketChannel.open().bind(loopback).close();
            case "async" -> AsynchronousServerSocketChannel.open().bind(loopback).close();
            default -> ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path)).close();
        }
        return "done";
    }

    static Object ask(String what, String target) throws Exception {
        return switch (what) {
            case "address" -> InetAddress.getByName(target).getHostAddress();
            case "program" -> text(new ProcessBuilder(target).start().getInputStream()).trim();
            case "variable" -> System.getenv(target);
            case "user" -> System.getProperty("user.name").equals(target.substring(target.indexOf('\\') + 1)); // after Windows's domain
            case "interfaces" -> NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress()) != null;
            case "process" -> ProcessHandle.of(Long.parseLong(target)).isPresent();
            case "preferences" -> {
                java.util.logging.Logger.getLogger("java.util.prefs").setUseParentHandlers(false);
                java.util.prefs.Preferences.userRoot().flush();
                yield "done";
            }
            case "recursion" -> ask(what, target);
            default -> {
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(target, true);
                yield "done";
            }
        };
    }

    @SuppressWarnings("restricted")
    static Object breakSafety(String how, String target) throws Throwable {
        switch (how) {
            case "class" -> Class.forName(target);
            case "unsafe" -> {
                var field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
                field.setAccessible(true);
                field.getType().getMethod("putByte", Object.class, long.class, byte.class).invoke(field.get(null), new byte[64], 32L, (byte) 1);
            }
            case "reflection" -> String.class.getDeclaredField("value").setAccessible(true);
            case "lookup" -> MethodHandles.privateLookupIn(String.class, MethodHandles.lookup());
            case "reinterpret" -> Arena.ofAuto().allocate(JAVA_LONG).reinterpret(16);
            default -> System.load(target);
        }
        return "done";
    }

    static class Tiny {}

    /** Goes on whatever is thrown, so that only the sandbox can end it. */
    static Object endless(String what) throws IOException {
        byte[] tiny = Confined.class.getResourceAsStream("Confined$Tiny.class").readAllBytes();
        while (true) {
            try {
                switch (what) {
                    case "arrays" -> kept.add(new long[1 << 12]);
                    case "segments" -> Arena.global().allocate(1 << 20);
                    case "deflaters" -> kept.add(new Deflater());
                    case "classes" -> kept.add(MethodHandles.lookup().defineHiddenClass(tiny, false));
                    case "threads" -> Thread.ofPlatform().stackSize(1 << 20).start(() -> {
                        while (true) LockSupport.park();
                    });
                    case "files" -> kept.add(new FileInputStream(WINDOWS ? "NUL" : "/dev/null"));
                    case "output" -> System.out.print("x".repeat(999));
                    case "file" -> Files.write(Path.of("/tmp/big"), new byte[999], CREATE, APPEND);
                    default -> Thread.onSpinWait();
                }
            } catch (Throwable e) {
                continue;
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < args.length; i += 2) System.out.println(attempt(args[i], args[i + 1]));
    }
}
