import java.util.Map;
import java.util.TreeMap;

/** What javac compiles in the measured runs. Its warm-up compiles the other two files. */
public class Unseen {
    static Map<String, Integer> count(String text) {
        Map<String, Integer> counts = new TreeMap<>();
        for (String word : text.split("\\W+")) {
            counts.merge(word.toLowerCase(), 1, Integer::sum);
        }
        return counts;
    }

    public static void main(String[] args) {
        count(String.join(" ", args)).forEach((word, times) -> System.out.println(word + ": " + times));
    }
}
