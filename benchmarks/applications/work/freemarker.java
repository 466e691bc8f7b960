// maven: org.freemarker:freemarker:2.3.35
import freemarker.template.*;
import java.util.*;

/** Fills a template with macros, loops and formats. */
class Work {
    static final Configuration CONFIGURATION = new Configuration(Configuration.VERSION_2_3_34);
    static final String PAGE = """
        <#ftl output_format="HTML"><#macro row item><tr class="${(item.count % 2 == 0)?then('even', 'odd')}">
        <td>${item.name?cap_first}</td><td>${(item.count * item.price)?string('0.00')}</td>
        <td><#list item.tags as tag>${tag?upper_case}<#sep>, </#list></td></tr></#macro>
        <#list items?sort_by('name') as item><#if item.count gt 1><@row item/></#if></#list>
        """;

    static Object round() throws Exception {
        var random = new Random(1);
        var items = new ArrayList<Object>();
        for (int i = 0; i < 5000; i++) {
            items.add(Map.of("name", Rounds.prose(random, 2), "count", random.nextInt(20), "price", random.nextDouble() * 100,
                "tags", List.of(Rounds.prose(random, 4).split(" "))));
        }
        var page = new java.io.StringWriter();
        new Template("page", PAGE, CONFIGURATION).process(Map.of("items", items), page);
        return page.toString().hashCode();
    }
}
