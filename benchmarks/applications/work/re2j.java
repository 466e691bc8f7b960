// maven: com.google.re2j:re2j:1.8
import com.google.re2j.Pattern;

/** Searches text with automata. */
class Work {
    static final String TEXT = Rounds.prose(new java.util.Random(1), 30_000);

    static Object round() {
        int hash = 0;
        for (String expression : new String[] {"([a-z]+)(\\d+) ([a-z]\\w*)", "\\b(?:[a-f]\\d|\\d[x-z]){2}", "(?i)[K-P]{2,3}\\d"}) {
            for (var m = Pattern.compile(expression).matcher(TEXT); m.find(); ) hash = 31 * hash + m.group().hashCode();
        }
        return hash;
    }
}
