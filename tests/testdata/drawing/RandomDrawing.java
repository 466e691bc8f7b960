// Draws at random on every kind of image, under every rule, and prints a checksum for each kind of drawing and of image.
// With a number of rounds as its argument, it prints a line for each drawing instead.
// flags: -Djava.awt.headless=true
// stress: 50000
import java.awt.*;
import java.awt.color.ColorSpace;
import java.awt.geom.*;
import java.awt.image.*;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;

public class RandomDrawing {
    static final int WIDTH = 61, HEIGHT = 47, KINDS = 23;
    static final String[] DRAWINGS = {"fillRect", "drawRect", "line", "polyline", "polygon", "fillPath", "drawPath", "stroke",
        "fillBox", "drawBox", "oval", "blit", "background", "scale", "transform", "copyArea"};
    static Random random;

    static BufferedImage of(ColorModel model, int width, int height) {
        return new BufferedImage(model, model.createCompatibleWritableRaster(width, height), false, null);
    }

    static ColorModel palette(int bits, int size, int colourMask, int transparency) {
        int[] colours = new int[size];
        for (int i = 0; i < size; i++) {
            int rgb = colourMask == 0xff ? random.nextInt(256) * 0x010101 : random.nextInt(1 << 24);
            colours[i] = rgb | (transparency == Transparency.OPAQUE ? 255 : transparency == Transparency.BITMASK ? i % 3 == 0 ? 0 : 255 : i) << 24;
        }
        return new IndexColorModel(bits, size, colours, 0, true, -1, bits > 8 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE);
    }

    static BufferedImage image(int kind, int width, int height) {
        int w = width + 3, h = height + 2;
        BufferedImage whole = switch (kind) {
            case 0 -> of(new DirectColorModel(25, 0xff0000, 0xff00, 0xff, 0x1000000), w, h);
            case 14 -> of(new DirectColorModel(32, 0xff000000, 0xff0000, 0xff00), w, h);
            case 15 -> of(new DirectColorModel(16, 0xf800, 0x7c0, 0x3e), w, h);
            case 16 -> of(palette(8, 200, -1, Transparency.BITMASK), w, h);
            case 17 -> of(palette(8, 256, -1, Transparency.TRANSLUCENT), w, h);
            case 18 -> of(palette(8, 40, 0xff, Transparency.OPAQUE), w, h);
            case 19 -> of(palette(4, 16, -1, Transparency.OPAQUE), w, h);
            case 20 -> of(palette(2, 4, -1, Transparency.OPAQUE), w, h);
            case 21 -> of(palette(12, 250, -1, Transparency.OPAQUE), w, h);
            case 22 -> of(new ComponentColorModel(ColorSpace.getInstance(ColorSpace.CS_sRGB), true, false, Transparency.TRANSLUCENT, DataBuffer.TYPE_BYTE), w, h);
            default -> new BufferedImage(w, h, kind);
        };
        Object[] pixels = new Object[7];
        for (int i = 0; i < pixels.length; i++) pixels[i] = whole.getColorModel().getDataElements(colour().getRGB(), null);
        for (int i = 0; i < w * h; i++) whole.getRaster().setDataElements(i % w, i / w, pixels[random.nextInt(pixels.length)]);
        return whole.getSubimage(3, 1, width, height);
    }

    static Color colour() {
        int alpha = switch (random.nextInt(8)) { case 0 -> 0; case 1, 2, 3 -> random.nextInt(256); default -> 255; };
        return new Color(random.nextInt(1 << 24) | alpha << 24, true);
    }

    static int whole() { return random.nextInt(-20, 80); }

    static float real() {
        return switch (random.nextInt(12)) { case 0 -> random.nextFloat(-700, 700); case 1, 2 -> whole() / 2f; default -> random.nextFloat(-20, 80); };
    }

    static Path2D path() {
        var path = new Path2D.Float(random.nextInt(2));
        path.moveTo(real(), real());
        for (int n = random.nextInt(1, 6); n > 0; n--)
            switch (random.nextInt(8)) {
                case 0 -> path.moveTo(real(), real());
                case 1 -> path.closePath();
                case 2, 3 -> path.quadTo(real(), real(), real(), real());
                case 4, 5 -> path.curveTo(real(), real(), real(), real(), real(), real());
                default -> path.lineTo(real(), real());
            }
        return path;
    }

    static String prepare(Graphics2D g) {
        String text = "";
        g.setColor(colour());
        switch (random.nextInt(8)) {
            case 0 -> { g.setXORMode(colour()); text += " xor"; }
            case 1, 2, 3, 4 -> {
                var composite = AlphaComposite.getInstance(random.nextInt(3) == 0 ? 3 : random.nextInt(1, 13), random.nextBoolean() ? 1 : random.nextFloat());
                g.setComposite(composite);
                text += " rule " + composite.getRule() + "*" + composite.getAlpha();
            }
            default -> {}
        }
        if (random.nextInt(3) == 0) { g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON); text += " smooth"; }
        if (random.nextInt(3) == 0) { g.setRenderingHint(RenderingHints.KEY_STROKE_CONTROL, RenderingHints.VALUE_STROKE_PURE); text += " pure"; }
        if (random.nextInt(8) == 0) { g.setPaint(new GradientPaint(0, 0, colour(), 40, 30, colour())); text += " gradient"; }
        switch (random.nextInt(6)) {
            case 0 -> { g.clipRect(5, 7, 40, 31); text += " box"; }
            case 1 -> { g.clip(new Ellipse2D.Float(3, 2, 50, 41)); text += " clip"; }
            default -> {}
        }
        if (random.nextInt(5) == 0) { g.rotate(random.nextDouble(7), 30, 20); text += " turned"; }
        return text;
    }

    static String draw(String drawing, Graphics2D g) {
        int[] xs = {whole(), whole(), whole(), whole()}, ys = {whole(), whole(), whole(), whole()};
        switch (drawing) {
            case "fillRect" -> g.fillRect(xs[0], ys[0], xs[1], ys[1]);
            case "drawRect" -> g.drawRect(xs[0], ys[0], xs[1], ys[1]);
            case "line" -> g.drawLine(xs[0], ys[0], xs[1] << random.nextInt(2) * random.nextInt(7), ys[1]);
            case "polyline" -> { g.drawPolyline(xs, ys, 3); g.drawPolygon(ys, xs, 4); }
            case "polygon" -> g.fillPolygon(xs, ys, 4);
            case "fillPath" -> g.fill(path());
            case "drawPath" -> g.draw(path());
            case "oval" -> { g.drawOval(xs[0], ys[0], xs[1], ys[1]); g.fillOval(xs[2], ys[2], xs[3], ys[3]); }
            case "stroke" -> { g.setStroke(new BasicStroke(random.nextFloat(9), random.nextInt(3), random.nextInt(3))); g.draw(path()); }
            case "fillBox" -> g.fill(new Rectangle2D.Float(real(), real(), real(), real()));
            case "drawBox" -> {
                g.setStroke(new BasicStroke(random.nextFloat(6)));
                g.draw(random.nextBoolean() ? new Rectangle2D.Float(real(), real(), real(), real()) : new Line2D.Float(real(), real(), real(), real()));
            }
            case "copyArea" -> {
                if (g.getTransform().isIdentity()) g.copyArea(xs[0] & 15, ys[0] & 15, 30, 20, xs[1] / 4, ys[1] / 4);
            }
            default -> { return drawImage(drawing, g, xs, ys); }
        }
        return "";
    }

    static String drawImage(String drawing, Graphics2D g, int[] xs, int[] ys) {
        int kind = random.nextInt(KINDS), interpolation = random.nextInt(3);
        var source = image(kind, 23, 19);
        switch (drawing) {
            case "blit" -> g.drawImage(source, xs[0] / 2, ys[0] / 2, null);
            case "background" -> g.drawImage(source, xs[0] / 2, ys[0] / 2, colour(), null);
            case "scale" -> g.drawImage(source, xs[0] / 4, ys[0] / 4, xs[1], ys[1], xs[2] / 9, ys[2] / 9, xs[3] / 2, ys[3] / 2, null);
            default -> {
                g.setRenderingHint(RenderingHints.KEY_INTERPOLATION, new Object[] {RenderingHints.VALUE_INTERPOLATION_NEAREST_NEIGHBOR,
                    RenderingHints.VALUE_INTERPOLATION_BILINEAR, RenderingHints.VALUE_INTERPOLATION_BICUBIC}[interpolation]);
                g.drawImage(source, new AffineTransform(real() / 16, 0, 0, real() / 16, real() / 4, real() / 4), null);
            }
        }
        return " from " + kind + " by " + interpolation;
    }

    /** Below 8 bits a pixel, the JDK drops pixels from thin lines that go up, and misplaces smooth parallelograms. */
    static boolean isWrongInTheJDK(String drawing, String how) {
        return drawing.matches("line|polyline|drawPath|oval|stroke|drawBox|drawRect") || how.contains("smooth") && drawing.matches("fillRect|fillBox");
    }

    /** Says what was drawn, and gives a checksum of the picture. It is null where the JDK is wrong. */
    static String picture(String drawing, int kind, int round) {
        random = new Random(new Random(drawing.hashCode() * 1000003L + kind * 10007L + round).nextLong());
        var image = image(kind, WIDTH, HEIGHT);
        Graphics2D g = image.createGraphics();
        String how = prepare(g);
        if (image.getColorModel().getPixelSize() < 8 && isWrongInTheJDK(drawing, how)) return null;
        try {
            how += draw(drawing, g);
        } catch (InternalError | RuntimeException e) { // the JDK has no loop for some XOR drawing
            how += " " + e.getClass();
        }
        return drawing + " on " + kind + " round " + round + how + ": " + Arrays.hashCode(image.getRaster().getPixels(0, 0, WIDTH, HEIGHT, (int[]) null));
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 2;
        for (String drawing : DRAWINGS) {
            System.out.print(args.length > 0 ? "" : drawing);
            for (int kind = 0; kind < KINDS; kind++) {
                int sum = 0;
                for (int round = 0; round < rounds; round++) {
                    String picture = picture(drawing, kind, round);
                    if (args.length > 0 && picture != null) System.out.println(picture);
                    sum = 31 * sum + Objects.hashCode(picture);
                }
                System.out.print(args.length > 0 ? "" : " " + Integer.toHexString(sum));
            }
            System.out.println();
        }
        System.out.println(picture("fillRect", 8, 49)); // pixels' centres lie exactly on a side
        System.out.println(picture("drawBox", 5, 6)); // only the outermost side is beyond the right edge
        System.out.println(picture("drawBox", 16, 27)); // the same, dithered
    }
}
