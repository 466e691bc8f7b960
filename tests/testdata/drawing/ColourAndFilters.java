// Converts colours between profiles, and filters images. Results that may differ in their last bit are checked against formulas.
// flags: -Djava.awt.headless=true
// stress: 20000
import java.awt.color.*;
import java.awt.geom.AffineTransform;
import java.awt.image.*;
import java.util.*;

public class ColourAndFilters {
    static final Random random = new Random(5);

    static BufferedImage noise(int type) {
        var image = new BufferedImage(17, 13, type);
        for (int i = 0; i < 17 * 13; i++) image.setRGB(i % 17, i / 17, random.nextInt());
        // Averages of such samples need no rounding, which for a smooth transform is not quite the JDK's.
        image.getRaster().setPixels(0, 0, 17, 13, Arrays.stream(samples(image.getRaster())).map(v -> type < 12 ? v & ~3 : v).toArray());
        return image;
    }

    static int[] samples(Raster raster) { return raster.getPixels(raster.getMinX(), raster.getMinY(), raster.getWidth(), raster.getHeight(), (int[]) null); }

    static String sum(BufferedImage image) { return image.getType() + ":" + Integer.toHexString(Arrays.hashCode(samples(image.getRaster()))); }

    static double linear(double v) { return v <= 0.04045 ? v / 12.92 : Math.pow((v + 0.055) / 1.055, 2.4); }

    static void colours() {
        var linear = ColorSpace.getInstance(ColorSpace.CS_LINEAR_RGB);
        for (int type : new int[] {BufferedImage.TYPE_INT_RGB, BufferedImage.TYPE_INT_ARGB, BufferedImage.TYPE_INT_BGR, BufferedImage.TYPE_4BYTE_ABGR}) {
            var image = noise(type);
            int[] before = samples(image.getRaster()), after = samples(new ColorConvertOp(linear, null).filter(image, null).getRaster());
            double worst = 0;
            for (int i = 0, bands = image.getRaster().getNumBands(); i < before.length; i++)
                worst = Math.max(worst, Math.abs(after[i] - (i % bands == 3 ? before[i] : 255 * linear(before[i] / 255.0))));
            System.out.println("to linear from " + type + ": " + (worst < 1));
        }
        for (int space : new int[] {ColorSpace.CS_sRGB, ColorSpace.CS_GRAY, ColorSpace.CS_PYCC, ColorSpace.CS_CIEXYZ, ColorSpace.CS_LINEAR_RGB}) {
            var copy = new ICC_ColorSpace(ICC_Profile.getInstance(ICC_Profile.getInstance(space).getData()));
            System.out.print(space);
            for (float v : copy.toCIEXYZ(copy.fromRGB(new float[] {0.8f, 0.4f, 0.3f}))) System.out.printf(" %.2f", v);
            System.out.println();
        }
        var profile = ICC_Profile.getInstance(ICC_Profile.getInstance(ColorSpace.CS_sRGB).getData());
        profile.setData(ICC_Profile.icSigGreenTRCTag, ICC_Profile.getInstance(ColorSpace.CS_LINEAR_RGB).getData(ICC_Profile.icSigGreenTRCTag));
        System.out.printf("a new curve: %.2f%n", new ICC_ColorSpace(ICC_Profile.getInstance(profile.getData())).toRGB(new float[] {0, 0.5f, 0})[1]);
        for (Runnable wrong : new Runnable[] {() -> profile.setData(ICC_Profile.icSigRedTRCTag, new byte[16]), () -> ICC_Profile.getInstance(new byte[200]),
            () -> profile.getData(ICC_Profile.icSigAToB2Tag)})
            try {
                wrong.run();
            } catch (RuntimeException e) {
                System.out.println(e.getClass());
            }
    }

    static void filters() {
        byte[] negative = new byte[256];
        for (int i = 0; i < 256; i++) negative[i] = (byte) ~i;
        var blur = new Kernel(3, 3, new float[] {1 / 16f, 2 / 16f, 1 / 16f, 0, 6 / 16f, 2 / 16f, -1 / 16f, 4 / 16f, 1 / 16f});
        var filters = new LinkedHashMap<String, BufferedImageOp>();
        filters.put("blur", new ConvolveOp(blur));
        filters.put("blur, keeping edges", new ConvolveOp(blur, ConvolveOp.EDGE_NO_OP, null));
        filters.put("even kernel", new ConvolveOp(new Kernel(4, 2, new float[] {0.5f, 0, 0.25f, 0, 0, 0.125f, 0, 0.25f})));
        filters.put("turn", new AffineTransformOp(new AffineTransform(0, 1, -1, 0, 13, 0), AffineTransformOp.TYPE_NEAREST_NEIGHBOR));
        filters.put("shear", new AffineTransformOp(new AffineTransform(2, 0, 0.5, 1, 0.1, 0), AffineTransformOp.TYPE_NEAREST_NEIGHBOR));
        filters.put("halve", new AffineTransformOp(AffineTransform.getScaleInstance(0.5, 0.5), AffineTransformOp.TYPE_BILINEAR));
        filters.put("negative", new LookupOp(new ByteLookupTable(0, negative), null));
        filters.forEach((name, filter) -> {
            System.out.print(name);
            for (int type : new int[] {1, 2, 3, 4, 5, 6, 10}) {
                var image = noise(type);
                if (name.equals("halve") && (type == 4 || type == 10)) continue; // the JDK shifts the channels of one, and rounds the other
                // Where it makes the destination itself, the JDK's LookupOp exchanges the red and blue of byte images.
                System.out.print(" " + sum(filter.filter(image, filter instanceof LookupOp ? noise(type) : null)));
            }
            var raster = Raster.createInterleavedRaster(DataBuffer.TYPE_BYTE, 9, 8, 3, null);
            raster.setPixels(0, 0, 9, 8, random.ints(216, 0, 64).map(v -> 4 * v).toArray());
            System.out.println(" " + Arrays.hashCode(samples(((RasterOp) filter).filter(raster, null))));
        });
        System.out.println("indexed " + sum(filters.get("turn").filter(noise(13), null)) + " " + sum(filters.get("turn").filter(noise(12), null)));
    }

    public static void main(String[] args) {
        colours();
        filters();
    }
}
