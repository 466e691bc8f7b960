// jdk: 25
// What the toolkit does with no display: loading images, painting Swing, printing to PostScript, and refusing windows.
// flags: -Djava.awt.headless=true -Duser.home=.
// needs: /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
// stress: 50000
import java.awt.*;
import java.awt.image.*;
import java.awt.print.*;
import java.io.*;
import java.util.*;
import javax.imageio.*;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import javax.print.*;
import javax.swing.*;

public class HeadlessToolkit {
    static int sum(BufferedImage image) {
        return Arrays.hashCode(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()));
    }

    static void load(String format, int type, boolean progressive) throws IOException {
        var image = new BufferedImage(37, 29, type);
        for (int i = 0; i < 37 * 29; i++) image.setRGB(i % 37, i / 37, i * 0x01030507);
        var writer = ImageIO.getImageWritersByFormatName(format).next();
        var param = writer.getDefaultWriteParam();
        param.setProgressiveMode(progressive ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
        var bytes = new ByteArrayOutputStream();
        try (var out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.write(null, new IIOImage(image, null, null), param);
        }
        Image loaded = new ImageIcon(bytes.toByteArray()).getImage();
        var copy = new BufferedImage(60, 29, BufferedImage.TYPE_INT_ARGB);
        copy.createGraphics().drawImage(loaded, 0, 0, null);
        copy.createGraphics().drawImage(new ImageIcon(loaded.getScaledInstance(20, 15, Image.SCALE_SMOOTH)).getImage(), 40, 0, null);
        System.out.println(format + " " + type + " " + progressive + ": " + sum(copy));
    }

    static void paintSwing() {
        var panel = new JPanel();
        var progress = new JProgressBar();
        progress.setValue(40);
        for (var part : new JComponent[] {new JButton("FILE"), new JCheckBox("HILL", true), progress, new JTable(new Object[][] {{"E", "T"}}, new Object[] {"a", "b"})})
            panel.add(part);
        panel.setSize(panel.getPreferredSize());
        panel.doLayout();
        var image = new BufferedImage(panel.getWidth(), panel.getHeight(), BufferedImage.TYPE_INT_RGB);
        panel.paint(image.createGraphics());
        System.out.println("swing " + panel.getSize() + " " + sum(image));
    }

    static void print() throws Exception {
        var flavor = DocFlavor.SERVICE_FORMATTED.PRINTABLE;
        var bytes = new ByteArrayOutputStream();
        Printable page = (g, _, index) -> {
            g.drawString("Hello", 100, 100);
            g.fillOval(100, 120, 50, 30);
            g.drawImage(new BufferedImage(4, 4, BufferedImage.TYPE_INT_RGB), 100, 200, null);
            return index == 0 ? Printable.PAGE_EXISTS : Printable.NO_SUCH_PAGE;
        };
        StreamPrintServiceFactory.lookupStreamPrintServiceFactories(flavor, "application/postscript")[0].getPrintService(bytes)
            .createPrintJob().print(new SimpleDoc(page, flavor, null), null);
        System.out.println(bytes.toString().substring(0, 14) + " " + Arrays.hashCode(bytes.toByteArray()));
    }

    public static void main(String[] args) throws Exception {
        for (boolean progressive : new boolean[] {false, true}) {
            load("gif", BufferedImage.TYPE_BYTE_INDEXED, progressive);
            load("jpeg", BufferedImage.TYPE_INT_RGB, progressive);
            load("jpeg", BufferedImage.TYPE_BYTE_GRAY, progressive);
            load("png", BufferedImage.TYPE_INT_ARGB, progressive);
        }
        System.out.println(new ImageIcon(new byte[] {-1, (byte) 0xd8, -1, 1, 2, 3, 4, 5, 6}).getImageLoadStatus() == MediaTracker.ERRORED);
        SwingUtilities.invokeAndWait(HeadlessToolkit::paintSwing);
        print();
        try {
            new JFrame();
        } catch (HeadlessException e) {
            System.out.println(e.getClass());
        }
    }
}
