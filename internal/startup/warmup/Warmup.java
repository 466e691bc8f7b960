import java.io.*;
import java.util.*;
import java.util.function.*;
import java.util.jar.JarFile;
import java.util.stream.*;

/**
 * What the boot snapshot has run. A loader that is thrown away loads this class afresh for each round, so each call
 * site is linked again. The JDK's own classes have few sites of the kinds that javac writes.
 */
public class Warmup {
    public static void main(String[] args) {
        System.setProperty("java.home", System.getProperty("java.home"));
        System.out.println(" ");
    }

    public static void round(int round, String classPath) throws IOException {
        closures("text", 1, 1L, 1.0);
        if (round % 8 == 0) {
            concatenations("text", new Object(), 1, 1L, 1.0);
            records();
        }
        if (round == 0) { // once only, to leave the profiles of shared code to the program
            streams();
            maps();
            text();
            manifest(classPath);
        }
    }

    /** The JDK generates code for each shape of captured values. */
    static void closures(Object a, int i, long j, double d) {
        Object b = a, c = a;
        Runnable[] all = {
            () -> use(), () -> use(a), () -> use(a, b), () -> use(a, b, c), () -> use(i),
            () -> use(a, i), () -> use(i, a), () -> use(j), () -> use(a, j), () -> use(d),
        };
        for (Runnable closure : all) closure.run();
    }

    static void use(Object... values) {}

    static void concatenations(String s, Object o, int i, long j, double d) {
        char c = s.charAt(0);
        boolean z = s.isEmpty();
        use("a" + s, "a" + i, "a" + j, "a" + d, "a" + c, "a" + z, "a" + o);
        use("a" + s + "b" + s, "a" + s + "b" + i, "a" + i + "b" + s, "a" + i + "b" + i, "a" + s + "b" + o, "a" + s + "b" + j,
            "a" + s + "b" + d, "a" + j + "b" + j);
        use("a" + s + "b" + s + "c" + s, "a" + s + "b" + s + "c" + i, "a" + s + "b" + i + "c" + s, "a" + i + "b" + i + "c" + i,
            "a" + s + "b" + s + "c" + s + "d" + s);
    }

    record Id(int id) {}
    record Name(String name) {}
    record Cell(int row, int column) {}
    record Count(String name, int count) {}
    record Pair(String key, String value) {}
    record Point(double x, double y) {}
    record Price(String name, double price) {}
    record Person(String first, String last, int age) {}
    record Item(String name, int count, double price) {}
    record Event(String name, long time, boolean done) {}

    static void records() {
        Object[] all = {
            new Id(1), new Name("a"), new Cell(1, 2), new Count("a", 1), new Pair("a", "b"), new Point(1, 2), new Price("a", 1),
            new Person("a", "b", 1), new Item("a", 1, 2), new Event("a", 1, true),
        };
        for (Object record : all) {
            use(record.toString(), record.hashCode(), record.equals(record));
            use(switch (record) {
                case Id id -> id;
                case String text -> text;
                default -> record;
            });
        }
    }

    static Stream<String> words() { return List.of("a", "b", "c").stream().filter(Objects::nonNull).map(String::valueOf); }

    static IntStream numbers() { return IntStream.rangeClosed(1, 3); }

    static void streams() {
        Function<String, String> text = String::valueOf;
        ToIntFunction<String> toInt = Objects::hashCode;
        ToDoubleFunction<String> toDouble = Objects::hashCode;
        for (Collector<? super String, ?, ?> collector : List.<Collector<? super String, ?, ?>>of(
                Collectors.toList(), Collectors.toSet(), Collectors.joining(), Collectors.joining(", "), Collectors.toMap(text, text),
                Collectors.groupingBy(text), Collectors.groupingBy(text, Collectors.counting()), Collectors.partitioningBy(Objects::nonNull),
                Collectors.summingInt(toInt), Collectors.averagingInt(toInt), Collectors.mapping(text, Collectors.counting()),
                Collectors.summingDouble(toDouble), Collectors.averagingDouble(toDouble))) {
            words().collect(collector);
        }
        Comparator<String> order = Comparator.comparing(text).thenComparing(Comparator.comparingInt(toInt))
            .thenComparing(Comparator.comparingDouble(toDouble)).reversed();
        words().sorted(order).distinct().limit(2).toList();
        words().sorted().forEach(Objects::hashCode);
        words().max(order).map(text).orElseGet(System::lineSeparator);
        words().reduce(Objects::requireNonNullElse);
        words().anyMatch(Objects::nonNull);
        words().findFirst();
        words().count();
        words().toArray();
        words().mapToInt(toInt).sum();
        words().mapToInt(toInt).average();
        words().mapToInt(toInt).max();
        words().mapToLong(Objects::hashCode).sum();
        words().mapToDouble(toDouble).sum();
        words().mapToDouble(toDouble).average();
        numbers().filter(Character::isValidCodePoint).map(Math::abs).boxed().toList();
        numbers().mapToObj(String::valueOf).toList();
        numbers().toArray();
    }

    static void maps() {
        for (Map<String, String> map : List.<Map<String, String>>of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>())) {
            map.computeIfAbsent("key", String::valueOf);
            map.merge("key", "value", Objects::requireNonNullElse);
            map.forEach(Objects::equals);
            map.entrySet().stream().sorted(Map.Entry.comparingByKey()).toList();
            map.toString();
        }
    }

    static void manifest(String path) throws IOException {
        try (JarFile jar = new JarFile(path)) {
            jar.getManifest().getMainAttributes().getValue("Main-Class");
        }
    }

    static void text() {
        "%s %-8s %d %,6d %02x %.2f %8.3e %s%n".formatted(1234, "text", 1234, 1234, 1234, 0.25, 0.25, 0.25);
        "a b".replaceAll("\\s+|[c-e]\\w*", "c").toUpperCase();
        new PrintStream(new BufferedOutputStream(new ByteArrayOutputStream()), true).println("text");
        new Throwable().getStackTrace();
    }
}
