// maven: net.sf.saxon:Saxon-HE:12.5
import java.io.*;
import java.util.Random;
import javax.xml.transform.stream.*;

/** Compiles a stylesheet, and indexes the words of a book with it. */
class Work {
    static final String STYLESHEET = """
        <x:stylesheet version="3.0" xmlns:x="http://www.w3.org/1999/XSL/Transform"><x:template match="/"><index>
          <x:for-each-group select="//p/tokenize(.)" group-by="."><x:sort select="."/>
            <word count="{count(current-group())}"><x:value-of select="upper-case(.)"/></word>
          </x:for-each-group>
        </index></x:template></x:stylesheet>""";

    static Object round() throws Exception {
        var random = new Random(1);
        var book = new StringBuilder("<book>");
        for (int i = 0; i < 500; i++) book.append("<p>").append(Rounds.prose(random, 100)).append("</p>");
        var index = new StringWriter();
        new net.sf.saxon.TransformerFactoryImpl().newTransformer(new StreamSource(new StringReader(STYLESHEET)))
            .transform(new StreamSource(new StringReader(book + "</book>")), new StreamResult(index));
        return index.toString().hashCode();
    }
}
