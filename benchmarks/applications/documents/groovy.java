// maven: org.apache.groovy:groovy:4.0.28
import groovy.lang.*;
import java.util.Random;

/** Compiles a script once, and runs it on some text. */
class Work {
    static final Script SCRIPT = new GroovyShell().parse("""
        class Tally { String word; int count }
        text.tokenize().groupBy { it }.collect { word, uses -> new Tally(word: word, count: uses.size()) }
            .sort { a, b -> b.count <=> a.count ?: a.word <=> b.word }.take(50).collect { "${it.word}=${it.count}" }.join(' ')
        """);

    static Object round() {
        SCRIPT.getBinding().setVariable("text", Rounds.prose(new Random(1), 50_000));
        return SCRIPT.run().hashCode();
    }
}
