// jdk: 25
// Measures, lays out and outlines text in real fonts, found by name and through the logical names.
// flags: -Djava.awt.headless=true -Duser.home=.
// needs: /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf /usr/share/fonts/truetype/liberation2/LiberationSerif-Regular.ttf
// stress: 50000
import java.awt.*;
import java.awt.font.*;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.util.*;

public class TextMeasures {
    static final FontRenderContext SHARP = new FontRenderContext(null, false, false), FINE = new FontRenderContext(null, true, true);

    static void layOut(Font font, String text, int flags, FontRenderContext context) {
        var glyphs = font.layoutGlyphVector(context, text.toCharArray(), 0, text.length(), flags);
        for (int i = 0; i < glyphs.getNumGlyphs(); i++) {
            Point2D at = glyphs.getGlyphPosition(i);
            System.out.printf("%d/%d@%.1f,%.1f ", glyphs.getGlyphCode(i), glyphs.getGlyphCharIndex(i), at.getX() + 0.001, at.getY() + 0.001);
        }
        System.out.printf("= %.1f%n", glyphs.getLogicalBounds().getWidth() + 0.001);
    }

    /** Where the ink is. Its shades may differ from the JDK's by a few levels. */
    static Rectangle ink(Font font, Object antialiasing, int type) {
        var image = new BufferedImage(120, 40, type);
        Graphics2D g = image.createGraphics();
        g.setFont(font);
        g.setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING, antialiasing);
        g.drawString("HELLO", 5.6f, 24.7f); // rounded, not cut off
        var box = new Rectangle(0, 0, -1, -1);
        for (int i = 0; i < 120 * 40; i++)
            if ((image.getRGB(i % 120, i / 120) >> 8 & 255) > 200) box.add(new Rectangle(i % 120, i / 120, 1, 1));
        return box;
    }

    public static void main(String[] args) throws Exception {
        for (String name : "DejaVu Sans,DejaVu Serif,DejaVu Sans Mono,Liberation Sans,Liberation Serif,Liberation Mono,Dialog,Serif,Monospaced".split(",")) {
            System.out.print(name);
            for (int size = 8; size <= 24; size++) {
                var font = new Font(name, size % 4, size);
                int sum = Objects.hash(font.getMaxCharBounds(SHARP), font.getLineMetrics("x", SHARP).getLeading(), font.getStringBounds("Größe", FINE));
                for (char c = ' '; c <= '~'; c++) sum = 31 * sum + (int) font.getStringBounds("" + c, SHARP).getWidth();
                System.out.print(" " + Integer.toHexString(sum));
            }
            System.out.println();
        }

        Font plain = Font.createFont(Font.TRUETYPE_FONT, new FileInputStream("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")).deriveFont(17f);
        Font typographic = plain.deriveFont(Map.of(TextAttribute.KERNING, TextAttribute.KERNING_ON, TextAttribute.LIGATURES, TextAttribute.LIGATURES_ON));
        for (var context : new FontRenderContext[] {SHARP, FINE}) {
            layOut(plain, "AVfi", Font.LAYOUT_LEFT_TO_RIGHT, context);
            layOut(typographic, "AVATAR office q\u0323\u0302x\u200d\t😀", Font.LAYOUT_LEFT_TO_RIGHT, context);
            layOut(plain, "السَّلام عليكم", Font.LAYOUT_RIGHT_TO_LEFT, context);
            layOut(plain, "שָׁלוֹם (א)", Font.LAYOUT_RIGHT_TO_LEFT, context);
            System.out.printf("%.1f%n", new TextLayout("Serif falls back: سلام", new Font("Serif", 0, 15), context).getAdvance());
        }
        for (Font font : new Font[] {plain, plain.deriveFont(Font.ITALIC), plain.deriveFont(AffineTransform.getRotateInstance(0.5))}) {
            int sum = 0;
            float[] points = new float[6];
            for (var path = font.createGlyphVector(FINE, "Åg&é").getOutline().getPathIterator(null); !path.isDone(); path.next())
                sum = 31 * sum + path.currentSegment(points) + Math.round(64 * (points[0] + 3 * points[1]));
            System.out.println(sum + " " + font.getStringBounds("Åg&é", SHARP));
        }
        System.out.println(plain.deriveFont(Font.BOLD).getStringBounds("made bold", SHARP));
        for (Object antialiasing : new Object[] {RenderingHints.VALUE_TEXT_ANTIALIAS_OFF, RenderingHints.VALUE_TEXT_ANTIALIAS_ON,
            RenderingHints.VALUE_TEXT_ANTIALIAS_LCD_HRGB, RenderingHints.VALUE_TEXT_ANTIALIAS_LCD_VBGR})
            System.out.println(ink(plain, antialiasing, BufferedImage.TYPE_INT_RGB) + " " + ink(plain, antialiasing, BufferedImage.TYPE_USHORT_565_RGB));
        try {
            Font.createFont(Font.TRUETYPE_FONT, new ByteArrayInputStream(new byte[100]));
        } catch (FontFormatException e) {
            System.out.println(e.getClass());
        }
    }
}
