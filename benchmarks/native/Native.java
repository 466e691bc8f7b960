// Prints the time of one operation, in the best round of two seconds, for each kind of call and for three libraries.
import static java.lang.foreign.ValueLayout.*;

import com.github.luben.zstd.Zstd;
import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.sql.DriverManager;
import java.util.Random;
import org.rocksdb.*;

public class Native {
    static final Path FOLDER = Path.of(System.getProperty("folder"));
    static { System.load(FOLDER.resolve("libcalls.so").toString()); }

    static final FunctionDescriptor ADD = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT), REPEAT = FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT);
    static final MethodHandle PLAIN = c("add", ADD), CRITICAL = c("add", ADD, Linker.Option.critical(false));
    static int sink;
    long field;

    static native int add(int a, int b);
    static native void callBack(int times);
    static native void makeArrays(int times);
    native void readField(int times);

    static int next(int n) { return n + 1; }

    static MethodHandle c(String name, FunctionDescriptor type, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
    }

    interface Work { void run(int times) throws Throwable; }

    static void measure(String name, int times, Work work) throws Throwable {
        if (!name.contains(System.getProperty("only"))) return;
        long best = Long.MAX_VALUE;
        for (long end = System.nanoTime() + 2_000_000_000L, start; (start = System.nanoTime()) < end; ) {
            work.run(times);
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.printf("%s\t%.1f%n", name, (double) best / times);
    }

    public static void main(String[] args) throws Throwable {
        measure("JNI: empty call", 20_000, times -> { for (int i = 0; i < times; i++) sink = add(i, 1); });
        measure("JNI: call back", 10_000, Native::callBack);
        measure("JNI: read a field", 20_000, new Native()::readField);
        measure("JNI: make and fill an array", 10_000, Native::makeArrays);
        measure("Foreign: downcall", 20_000, times -> { for (int i = 0; i < times; i++) sink = (int) PLAIN.invokeExact(i, 1); });
        measure("Foreign: critical downcall", 100_000, times -> { for (int i = 0; i < times; i++) sink = (int) CRITICAL.invokeExact(i, 1); });
        var type = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        var next = Linker.nativeLinker().upcallStub(MethodHandles.lookup().findStatic(Native.class, "next", type.toMethodType()), type, Arena.global());
        MethodHandle repeat = c("repeat", REPEAT), elsewhere = c("repeat_on_own_thread", REPEAT);
        measure("Foreign: upcall", 10_000, times -> repeat.invoke(next, times));
        measure("Foreign: upcall on a thread of C's", 20_000, times -> elsewhere.invoke(next, times));
        sqlite();
        zstandard();
        rocksDB();
    }

    static void sqlite() throws Throwable {
        try (var connection = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            connection.createStatement().execute("create table entry(id integer primary key, name text, amount real)");
            connection.setAutoCommit(false);
            var insert = connection.prepareStatement("insert into entry values (?, ?, ?)");
            measure("SQLite: insert", 1_000, times -> {
                for (int i = 0; i < times; i++) {
                    insert.setInt(1, i);
                    insert.setString(2, "entry number " + i);
                    insert.setDouble(3, i / 4.0);
                    insert.addBatch();
                }
                insert.executeBatch();
                connection.rollback();
            });
        }
    }

    static void zstandard() throws Throwable {
        var random = new Random(1);
        var text = new StringBuilder();
        while (text.length() < 64 << 10) text.append("word").append(random.nextInt(500)).append(' ');
        byte[] data = text.toString().getBytes();
        measure("Zstandard: 64 KiB there and back", 2, times -> {
            for (int i = 0; i < times; i++) sink = Zstd.decompress(Zstd.compress(data), data.length).length;
        });
    }

    static void rocksDB() throws Throwable {
        final int keys = 100_000;
        RocksDB.loadLibrary();
        try (var options = new Options().setCreateIfMissing(true); var db = RocksDB.open(options, Files.createTempDirectory(FOLDER, "rocks").toString());
                var unlogged = new WriteOptions().setDisableWAL(true)) {
            for (long i = 0; i < keys; i++) db.put(unlogged, ByteBuffer.allocate(8).putLong(i).array(), new byte[100]);
            db.compactRange();
            var random = new Random(1);
            measure("RocksDB: read", 1_000, times -> {
                for (int i = 0; i < times; i++) sink = db.get(ByteBuffer.allocate(8).putLong(random.nextInt(keys)).array()).length;
            });
        }
    }
}
