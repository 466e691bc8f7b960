// maven: org.jsoup:jsoup:1.24.1
import org.jsoup.Jsoup;
import org.jsoup.safety.Safelist;

/** Parses a page, queries it and cleans it. */
class Work {
    static final String PAGE = page();

    static String page() {
        var random = new java.util.Random(1);
        var html = new StringBuilder();
        for (int i = 0; i < 2000; i++) {
            html.append("<div class='post c%d'><h2>%s</h2><p>%s <a href='/p/%d' onclick=go()>%s</a><table><tr><td>%d<td>&euro;</table></div>"
                .formatted(i % 7, Rounds.prose(random, 4), Rounds.prose(random, 30), i, Rounds.prose(random, 2), random.nextInt()));
        }
        return html.toString();
    }

    static Object round() {
        return Jsoup.parse(PAGE).select("div.c3 > p a[href^=/p/1], td:matches(^-)").text().hashCode() + " " + Jsoup.clean(PAGE, Safelist.relaxed()).hashCode();
    }
}
