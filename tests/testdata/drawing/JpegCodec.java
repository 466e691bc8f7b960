// jdk: 25
// Writes and reads JPEG in many forms, whole and damaged, and prints checksums of the bytes and of the pixels.
// flags: -Djava.awt.headless=true
// stress: 20000
import java.awt.*;
import java.awt.image.*;
import java.io.*;
import java.util.*;
import javax.imageio.*;
import javax.imageio.event.IIOReadWarningListener;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.plugins.jpeg.*;
import javax.imageio.stream.*;

public class JpegCodec {
    static final String FORMAT = "javax_imageio_jpeg_image_1.0";

    static <R extends WritableRaster> R photograph(R raster) {
        var random = new Random(raster.getWidth());
        for (int y = 0; y < raster.getHeight(); y++)
            for (int x = 0; x < raster.getWidth(); x++)
                for (int band = 0; band < raster.getNumBands(); band++) {
                    double level = (x / 9 + y / 7 + band) % 5 == 0 ? 1 : 0.4 + 0.3 * Math.sin(x * 0.2 + band) * Math.cos(y * 0.13) + random.nextDouble(0.2);
                    raster.setSample(x, y, band, (int) (level * ((1 << raster.getSampleModel().getSampleSize(band)) - 1)));
                }
        return raster;
    }

    static BufferedImage photograph(int width, int height, int type) {
        var image = new BufferedImage(width, height, type);
        photograph(image.getRaster());
        return image;
    }

    static byte[] write(BufferedImage image, float quality, boolean progressive, boolean optimize, int h, int v, int restart) throws IOException {
        var writer = ImageIO.getImageWritersByFormatName("jpeg").next();
        var param = (JPEGImageWriteParam) writer.getDefaultWriteParam();
        param.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        param.setCompressionQuality(quality);
        param.setOptimizeHuffmanTables(optimize);
        if (progressive) param.setProgressiveMode(ImageWriteParam.MODE_DEFAULT);
        var metadata = writer.getDefaultImageMetadata(new ImageTypeSpecifier(image), param);
        var tree = (IIOMetadataNode) metadata.getAsTree(FORMAT);
        var luma = (IIOMetadataNode) tree.getElementsByTagName("componentSpec").item(0);
        luma.setAttribute("HsamplingFactor", "" + h);
        luma.setAttribute("VsamplingFactor", "" + v);
        if (restart > 0) {
            var node = new IIOMetadataNode("dri");
            node.setAttribute("interval", "" + restart);
            tree.getLastChild().insertBefore(node, tree.getLastChild().getFirstChild());
        }
        metadata.setFromTree(FORMAT, tree);
        return write(writer, new IIOImage(image, null, metadata), param);
    }

    static byte[] write(ImageWriter writer, IIOImage image, ImageWriteParam param) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.write(null, image, param);
        }
        return bytes.toByteArray();
    }

    static String sum(Raster raster) {
        int[] samples = raster.getPixels(raster.getMinX(), raster.getMinY(), raster.getWidth(), raster.getHeight(), (int[]) null);
        return raster.getWidth() + "x" + raster.getHeight() + "x" + raster.getNumBands() + ":" + Integer.toHexString(Arrays.hashCode(samples));
    }

    static ImageReader reader(byte[] bytes) {
        var reader = ImageIO.getImageReadersByFormatName("jpeg").next();
        reader.setInput(new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes)));
        reader.addIIOReadWarningListener((IIOReadWarningListener) (_, warning) -> System.out.print(" [" + warning + "]"));
        return reader;
    }

    static void read(String name, byte[] bytes) {
        System.out.print(name + " " + bytes.length + ":" + Integer.toHexString(Arrays.hashCode(bytes)));
        try {
            var reader = reader(bytes);
            System.out.print(" " + sum(reader.read(0).getRaster()) + " " + sum(reader.readRaster(0, null)));
            var param = reader.getDefaultReadParam();
            param.setSourceRegion(new Rectangle(reader.getWidth(0) / 3, reader.getHeight(0) / 2, 30, 9));
            param.setSourceSubsampling(3, 2, 0, 0);
            System.out.println(" " + sum(reader.read(0, param).getRaster()));
        } catch (IOException e) {
            System.out.println(" " + e);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int[] size : new int[][] {{1, 1}, {5, 3}, {16, 16}, {67, 45}})
            for (int[] sampling : new int[][] {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {4, 1}})
                for (int form = 0; form < 4; form++) {
                    var image = photograph(size[0], size[1], form == 3 ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_3BYTE_BGR);
                    read(Arrays.toString(sampling) + form, write(image, 1 - form * 0.27f, form % 2 == 1, form == 2, sampling[0], sampling[1], size[0] % 3));
                }
        var writer = ImageIO.getImageWritersByFormatName("jpeg").next();
        read("five bits", write(writer, new IIOImage(photograph(40, 30, BufferedImage.TYPE_USHORT_565_RGB), null, null), null));
        read("four bands", write(writer, new IIOImage(photograph(Raster.createInterleavedRaster(0, 40, 30, 4, null)), null, null), null));

        var image = photograph(67, 45, BufferedImage.TYPE_INT_RGB);
        for (int restart : new int[] {0, 3}) {
            byte[] whole = write(image, 0.8f, false, false, 2, 2, restart);
            for (int length : new int[] {1, 30, 200, 700, 1200}) read("cut to " + length, Arrays.copyOf(whole, length));
            for (int at : new int[] {0, 20, 161, 165, 900}) {
                byte[] changed = whole.clone();
                changed[at] = (byte) 0xff;
                changed[at + 1] = (byte) 0xd5;
                read("changed at " + at, changed);
            }
        }

        var bytes = new ByteArrayOutputStream();
        try (var out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.prepareWriteSequence(writer.getDefaultStreamMetadata(null));
            for (int width : new int[] {20, 33}) writer.writeToSequence(new IIOImage(photograph(width, 9, 1), null, null), null);
            writer.endWriteSequence();
        }
        var reader = reader(bytes.toByteArray());
        System.out.println("sequence " + sum(reader.read(1).getRaster()) + " " + reader.getNumImages(true));
    }
}
