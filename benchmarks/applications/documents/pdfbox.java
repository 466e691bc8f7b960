// maven: org.apache.pdfbox:pdfbox:3.0.5
import java.awt.image.BufferedImage;
import java.io.*;
import java.util.*;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.*;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.pdfbox.pdmodel.graphics.image.JPEGFactory;
import org.apache.pdfbox.rendering.PDFRenderer;

/** Renders a page of text and a photograph. */
class Work {
    static byte[] pdf;

    static byte[] write() throws IOException {
        var random = new Random(1);
        var photograph = new BufferedImage(400, 300, BufferedImage.TYPE_INT_RGB);
        for (int i = 0; i < 400 * 300; i++) photograph.setRGB(i % 400, i / 400, i * 37);
        var out = new ByteArrayOutputStream();
        try (var book = new PDDocument()) {
            book.addPage(new PDPage());
            try (var page = new PDPageContentStream(book, book.getPage(0))) {
                page.drawImage(JPEGFactory.createFromImage(book, photograph), 100, 480);
                page.beginText();
                page.setFont(PDType0Font.load(book, PDDocument.class.getResourceAsStream("/org/apache/pdfbox/resources/ttf/LiberationSans-Regular.ttf")), 9);
                for (int line = 0; line < 40; line++) {
                    page.newLineAtOffset(line == 0 ? 40 : 0, 11);
                    page.showText(Rounds.prose(random, 20));
                }
                page.endText();
            }
            book.save(out);
        }
        return out.toByteArray();
    }

    static Object round() throws Exception {
        if (pdf == null) pdf = write();
        try (var book = Loader.loadPDF(pdf)) {
            var page = new PDFRenderer(book).renderImageWithDPI(0, 100);
            return Arrays.hashCode(page.getRGB(0, 0, page.getWidth(), page.getHeight(), null, 0, page.getWidth()));
        }
    }
}
