import java.io.*;
import java.math.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Methods that tell what they received, or which overload was chosen. */
public class Values {
    static String show(Object v) { return v == null ? "null" : v.getClass().getSimpleName() + " " + v; }

    public static String ofByte(byte v) { return show(v); }
    public static String ofInt(int v) { return show(v); }
    public static String ofLong(long v) { return show(v); }
    public static String ofBoxedLong(Long v) { return show(v); }
    public static String ofObject(Object v) { return show(v); }
    public static String ofList(List<?> v) { return show(v); }
    public static String ofSet(Set<?> v) { return show(v); }
    public static String ofStream(Stream<?> v) { return show(v.toList().toString()); }
    public static String ofMap(Map<?, ?> v) { return show(v); }
    public static String ofProperties(Properties v) { return show(v); }
    public static String ofOptional(Optional<?> v) { return show(v); }
    public static String ofOptionalInt(OptionalInt v) { return show(v); }
    public static String ofZoned(ZonedDateTime v) { return show(v); }
    public static String ofDay(LocalDate v) { return show(v); }
    public static String ofDate(Date v) { return show(v.getTime()); }
    public static String ofFile(File v) { return show(v); }
    public static String ofDecimal(BigDecimal v) { return show(v); }
    public static String ofMonth(Month v) { return show(v); }

    public static String pause(long millis) { return "long"; }
    public static String pause(Duration d) { return "Duration"; }
    public static String open(String text) { return "String"; }
    public static String open(File file) { return "File"; }
    public static String open(Path path) { return "Path"; }
    public static String many(List<String> v) { return "List"; }
    public static String many(Set<String> v) { return "Set"; }
    public static String many(int[] v) { return "int[]"; }
    public static String feed(Consumer<String> c) { return "Consumer"; }
    public static String feed(IntConsumer c) { return "IntConsumer"; }
    public static String feed(DoubleConsumer c) { return "DoubleConsumer"; }
    public static String draw(Supplier<String> s) { return "Supplier"; }
    public static String draw(IntSupplier s) { return "IntSupplier"; }
    public static String draw(BooleanSupplier s) { return "BooleanSupplier"; }

    public interface Printer<T> { String print(T value); }
    public static class TextPrinter implements Printer<String> {
        public String print(String value) { return "text"; }
        public String print(Object... values) { return "varargs"; }
    }

    public static boolean closed;
    public static Stream<Integer> endless() { return Stream.iterate(1, n -> n + 1).onClose(() -> closed = true); }

    public abstract static class Report {
        protected int lines;
        final String title;
        protected Report(String title) { this.title = decorate(title); }
        protected Report() { this("untitled"); }
        protected String decorate(String text) { lines++; return "[" + text + "]"; }
        protected String decorate(int number) { return "#" + number; }
        protected abstract String body();
        public final String print() { return title + body() + decorate(1); }
    }
    public static String print(Report report) { return report.print(); }

    public static void flush(OutputStream out) throws IOException { out.write('a'); out.flush(); }
}
