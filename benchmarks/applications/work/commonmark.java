// maven: org.commonmark:commonmark:0.33.0
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** Turns Markdown into HTML. */
class Work {
    static final String MANUAL = manual();

    static String manual() {
        var random = new java.util.Random(1);
        var text = new StringBuilder();
        for (int i = 0; i < 2000; i++) {
            text.append("## %s\n\n%s *%s* [%s](/page/%d) `%s`\n\n- %s\n  1. **%s** &amp; more\n\n> %s\n\n".formatted(
                Rounds.prose(random, 3), Rounds.prose(random, 40), Rounds.prose(random, 2), Rounds.prose(random, 2), i,
                Rounds.prose(random, 1), Rounds.prose(random, 8), Rounds.prose(random, 4), Rounds.prose(random, 12)));
        }
        return text.toString();
    }

    static Object round() { return HtmlRenderer.builder().build().render(Parser.builder().build().parse(MANUAL)).hashCode(); }
}
