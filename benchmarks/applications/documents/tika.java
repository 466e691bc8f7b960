// maven: org.apache.tika:tika-core:4.2.0 org.apache.tika:tika-parser-pdf-module:4.2.0 org.apache.tika:tika-parser-microsoft-module:4.2.0 org.apache.tika:tika-parser-html-module:4.2.0 org.apache.poi:poi-ooxml-lite:5.5.1
import java.io.*;
import java.util.*;
import org.apache.pdfbox.pdmodel.*;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.poi.xwpf.usermodel.XWPFDocument;
import org.apache.tika.Tika;

/** Detects the types of a Word document, a PDF and a page of HTML, and extracts their text. */
class Work {
    static { System.setProperty("log4j2.statusLoggerLevel", "OFF"); } // it would print the time

    static final Tika TIKA = new Tika();
    static final List<byte[]> DOCUMENTS = new ArrayList<>();

    static void write() throws IOException {
        var random = new Random(1);
        var html = new StringBuilder("<html><body>");
        ByteArrayOutputStream word = new ByteArrayOutputStream(), pdf = new ByteArrayOutputStream();
        try (var letter = new XWPFDocument(); var book = new PDDocument()) {
            var font = PDType0Font.load(book, PDDocument.class.getResourceAsStream("/org/apache/pdfbox/resources/ttf/LiberationSans-Regular.ttf"));
            for (int i = 0; i < 40; i++) {
                String text = Rounds.prose(random, 200);
                html.append("<p>").append(text);
                letter.createParagraph().createRun().setText(text);
                book.addPage(new PDPage());
                try (var page = new PDPageContentStream(book, book.getPage(i))) {
                    page.beginText();
                    page.setFont(font, 1);
                    page.showText(text);
                    page.endText();
                }
            }
            letter.write(word);
            book.save(pdf);
        }
        Collections.addAll(DOCUMENTS, word.toByteArray(), pdf.toByteArray(), html.toString().getBytes());
    }

    static Object round() throws Exception {
        if (DOCUMENTS.isEmpty()) write();
        var found = new ArrayList<String>();
        for (byte[] document : DOCUMENTS) found.add(TIKA.detect(document) + " " + TIKA.parseToString(new ByteArrayInputStream(document)).length());
        return found;
    }
}
