import java.util.List;
import java.util.stream.Collectors;

/** A record, a stream and a lambda, on whichever VM runs it. */
public class Hello {
    record Volcano(String name, int metres) {}

    public static void main(String[] args) {
        var volcanoes = List.of(new Volcano("Semeru", 3676), new Volcano("Bromo", 2329), new Volcano("Merapi", 2910));
        String climb = volcanoes.stream()
                .sorted((a, b) -> a.metres() - b.metres())
                .map(Volcano::name)
                .collect(Collectors.joining(" < "));

        System.out.println("Hello from Java " + Runtime.version().feature() + " on " + System.getProperty("java.vm.name"));
        System.out.println(climb);
    }
}
