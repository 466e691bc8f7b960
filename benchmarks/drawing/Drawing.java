import java.awt.*;
import java.awt.image.BufferedImage;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.imageio.ImageIO;
import net.coobird.thumbnailator.Thumbnails;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.rendering.PDFRenderer;
import org.jfree.chart.ChartFactory;
import org.jfree.data.category.DefaultCategoryDataset;

/** Repeats one piece of work for some seconds, and prints for the last third its median time and its mean processor time. */
public class Drawing {
    static Callable<Object> page(String file) throws IOException {
        byte[] pdf = new FileInputStream(file).readAllBytes();
        return () -> {
            try (var document = PDDocument.load(pdf)) {
                return new PDFRenderer(document).renderImageWithDPI(0, 150);
            }
        };
    }

    static Callable<Object> chart() {
        var data = new DefaultCategoryDataset();
        var random = new Random(1);
        for (int i = 0; i < 4 * 12; i++) data.addValue(random.nextInt(100), "Region " + i % 4, "Month " + i / 4);
        return () -> new Object[] {
            ChartFactory.createBarChart("Sales", "Month", "Units", data).createBufferedImage(800, 500),
            ChartFactory.createLineChart("Trend", "Month", "Units", data).createBufferedImage(800, 500)};
    }

    static Callable<Object> thumbnail() throws IOException {
        var photo = new BufferedImage(2000, 1500, BufferedImage.TYPE_3BYTE_BGR);
        var random = new Random(1);
        for (int y = 0; y < photo.getHeight(); y++)
            for (int x = 0; x < photo.getWidth(); x++) {
                int grain = random.nextInt(24), wave = (int) (100 + 90 * Math.sin(x / 40.0) * Math.cos(y / 23.0));
                photo.setRGB(x, y, wave + grain << 16 | y / 7 + grain << 8 | (x / 150 + y / 150) % 2 * 180 + grain);
            }
        var file = new ByteArrayOutputStream();
        ImageIO.write(photo, "jpeg", file);
        byte[] jpeg = file.toByteArray();
        return () -> {
            var out = new ByteArrayOutputStream();
            Thumbnails.of(new ByteArrayInputStream(jpeg)).size(320, 320).outputFormat("jpeg").toOutputStream(out);
            return out;
        };
    }

    public static void main(String[] args) throws Exception {
        ImageIO.setUseCache(false);
        Callable<Object> work = switch (args[0]) {
            case "page" -> page(args[2]);
            case "chart" -> chart();
            default -> thumbnail();
        };
        var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        long third = Long.parseLong(args[1]) * 1_000_000_000L / 3;
        for (long start = System.nanoTime(); System.nanoTime() - start < 2 * third; ) work.call();
        long[] times = new long[100_000];
        int count = 0;
        long processor = system.getProcessCpuTime();
        for (long start = System.nanoTime(), now = start; now - start < third && count < times.length; now += times[count++]) {
            work.call();
            times[count] = System.nanoTime() - now;
        }
        processor = system.getProcessCpuTime() - processor;
        Arrays.sort(times, 0, count);
        System.out.println(times[count / 2] / 1e6 + " " + processor / 1e6 / count);
    }
}
