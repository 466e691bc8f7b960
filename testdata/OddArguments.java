import java.awt.*;
import java.awt.color.*;
import java.awt.font.*;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.zip.*;

/**
 * Calls the JDK's public methods that lead to natives, with the arguments that a script picks: numbers at the edges, and
 * objects from the samples or from earlier results. No address is ever named, and no path outside the two folders that it is given.
 */
public class OddArguments {
    static final List<List<Class<?>>> AREAS = List.of(
        List.of(File.class, FileInputStream.class, FileOutputStream.class, RandomAccessFile.class, Files.class, FileChannel.class,
            FileLock.class, MappedByteBuffer.class, ByteBuffer.class, LongBuffer.class, Path.class),
        List.of(Inflater.class, Deflater.class, CRC32.class, CRC32C.class, Adler32.class, ByteBuffer.class),
        List.of(Array.class, Class.class, Throwable.class, String.class, System.class, ObjectStreamClass.class, MethodHandles.class,
            MethodHandles.Lookup.class, MethodType.class, StackTraceElement.class),
        List.of(BufferedImage.class, Graphics2D.class, Graphics.class, Raster.class, WritableRaster.class, AffineTransform.class,
            AlphaComposite.class, BasicStroke.class, GradientPaint.class, TexturePaint.class, Rectangle.class),
        List.of(ConvolveOp.class, Kernel.class, AffineTransformOp.class, LookupOp.class, ByteLookupTable.class, RescaleOp.class,
            ColorConvertOp.class, ICC_Profile.class, ICC_ColorSpace.class, BufferedImage.class, Raster.class, WritableRaster.class,
            AffineTransform.class, DataBufferByte.class, DataBufferInt.class, ComponentSampleModel.class, SinglePixelPackedSampleModel.class),
        List.of(Font.class, GlyphVector.class, TextLayout.class, FontMetrics.class, FontRenderContext.class, Graphics2D.class,
            AffineTransform.class));

    /** Methods that wait for another thread, name places of their own, or change the whole VM. */
    static final String LEFT_OUT = "wait|notify.*|lock|register|listRoots|createTemp.*|toURL|getResource.*|printStackTrace|forName"
        + "|exit|gc|runFinalization|load.*|set(In|Out|Err|Propert.*|SecurityManager)|clearProperty|console|inheritedChannel";

    static final long[] NUMBERS = {0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 63, 64, 65, 255, 256, 1000, 4096, 65536, -1, -2, -17, -65536,
        Integer.MAX_VALUE, Integer.MAX_VALUE - 7, Integer.MIN_VALUE, 1 << 30, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] FRACTIONS = {0.5, -0.5, 1e-9, 1e9, 1e38, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    static final Map<Integer, List<Executable>> CATALOGUES = new HashMap<>();

    final ByteArrayInputStream script;
    final Path granted, denied;
    final List<Object> pool = new ArrayList<>();

    OddArguments(byte[] script, String denied) throws IOException {
        this.script = new ByteArrayInputStream(script);
        this.granted = Files.createTempDirectory("odd");
        this.denied = Path.of(denied);
    }

    /** Returns how many calls ended normally. It throws what only a fault in the VM explains. */
    public static int run(byte[] script, String denied) throws Throwable {
        OddArguments run = new OddArguments(script, denied);
        int area = run.pick(AREAS.size()), returned = 0;
        run.addSamples(area);
        try {
            List<Executable> catalogue = CATALOGUES.computeIfAbsent(area, OddArguments::catalogue);
            while (run.script.available() > 0) {
                returned += run.call(catalogue.get(run.pick(catalogue.size()))) ? 1 : 0;
            }
        } finally {
            run.closeAll();
        }
        return returned;
    }

    static List<Executable> catalogue(int area) {
        List<Executable> all = new ArrayList<>();
        for (Class<?> c : AREAS.get(area)) {
            all.addAll(List.of(c.getDeclaredMethods()));
            all.addAll(List.of(c.getConstructors()));
        }
        all.removeIf(m -> !Modifier.isPublic(m.getModifiers()) || m.getName().matches(LEFT_OUT));
        all.sort(Comparator.comparing(Executable::toString));
        return all;
    }

    void addSamples(int area) throws Exception {
        byte[] bytes = new byte[300];
        new Random(area).nextBytes(bytes);
        Collections.addAll(pool, bytes, new byte[0], new int[64], new int[] {0, 1, 2}, new float[] {0.1f, 0.5f, 1, 0, 0, 2, 0, 0, 1},
            new double[6], new char[] {'a', '\ud800', '\u0644', '\u0627'}, new Object[4], new String[2], granted + "/file",
            granted + "/\ud800\u00e9", granted + "/a\0b", granted + "/" + "long".repeat(100), granted + "/../.." + denied + "/file");
        Callable<List<?>> images = () -> {
            BufferedImage image = new BufferedImage(17, 9, 1 + pick(13)), other = new BufferedImage(8, 16, 1 + pick(13));
            return List.of(image, other, image.getSubimage(3, 2, 9, 5), image.createGraphics(), image.getRaster(), other.getRaster(),
                new AffineTransform(), AffineTransform.getRotateInstance(1), Color.RED, new Color(0x80102030, true), new Point(1, 2),
                new Rectangle(2, 2, 9, 9), new Ellipse2D.Double(-3, 1, 30, 8), AlphaComposite.SrcIn, new BasicStroke(3));
        };
        Path file = Files.write(granted.resolve("file"), bytes);
        pool.addAll(switch (area) {
            case 0 -> {
                FileChannel channel = new RandomAccessFile(file.toFile(), "rw").getChannel();
                yield List.of(file, granted, file.toFile(), granted.toFile(), denied.resolve("file"), denied.toFile(), channel,
                    new RandomAccessFile(file.toFile(), "rw"), new FileInputStream(file.toFile()), new FileOutputStream(granted + "/out"),
                    FileChannel.open(Files.write(granted.resolve("mapped"), bytes)).map(FileChannel.MapMode.READ_ONLY, 0, 300),
                    ByteBuffer.allocateDirect(64), ByteBuffer.wrap(bytes), new ByteBuffer[] {ByteBuffer.allocateDirect(9)},
                    FileTime.fromMillis(Long.MIN_VALUE), FileChannel.MapMode.PRIVATE, ByteOrder.LITTLE_ENDIAN);
            }
            case 1 -> {
                ByteArrayOutputStream deflated = new ByteArrayOutputStream();
                try (OutputStream out = new DeflaterOutputStream(deflated)) {
                    out.write("abc".repeat(100).getBytes());
                }
                yield List.of(new Inflater(), new Inflater(true), new Deflater(), new CRC32(), new CRC32C(), new Adler32(),
                    deflated.toByteArray(), ByteBuffer.allocateDirect(64), ByteBuffer.wrap(bytes));
            }
            case 2 -> List.of(int.class, void.class, String.class, int[][].class, Runnable.class, Thread.State.class, new Error("e"),
                MethodHandles.lookup(), MethodType.methodType(int.class), MethodHandles.identity(int.class), "length", "[I");
            case 4 -> {
                pool.addAll(images.call());
                ICC_Profile profile = ICC_Profile.getInstance(ICC_Profile.getInstance(ColorSpace.CS_sRGB + pick(5)).getData());
                yield List.of(profile, profile.getData(), new ICC_ColorSpace(profile), new Kernel(3, 3, new float[9]),
                    new ConvolveOp(new Kernel(1, 3, new float[] {1, 2, 1})), new ColorConvertOp(new ICC_ColorSpace(profile), null),
                    new AffineTransformOp(AffineTransform.getScaleInstance(2, 0.5), 1 + pick(3)),
                    new LookupOp(new ByteLookupTable(0, bytes), null), new RescaleOp(2, 3, null));
            }
            case 5 -> {
                pool.addAll(images.call());
                Font font = new Font(Font.SERIF, Font.PLAIN, 12);
                FontRenderContext context = new FontRenderContext(null, true, true);
                yield List.of(font, context, font.createGlyphVector(context, "fit"), "AV \u0644\u0627 \ud83d\ude00");
            }
            default -> images.call();
        });
    }

    int pick(int choices) { return (script.read() & 255 | (choices > 256 ? (script.read() & 255) << 8 : 0)) % choices; }

    boolean call(Executable m) throws Throwable {
        boolean needsReceiver = m instanceof Method && !Modifier.isStatic(m.getModifiers());
        Object receiver = needsReceiver ? argument(m.getDeclaringClass()) : null;
        Object[] arguments = Arrays.stream(m.getParameterTypes()).map(this::argument).toArray();
        if (needsReceiver && receiver == null || !staysInPlace(m, arguments)) return false;
        try {
            Object result = m instanceof Method method ? method.invoke(receiver, arguments) : ((Constructor<?>) m).newInstance(arguments);
            if (mayBeKept(result)) pool.add(result);
            return true;
        } catch (InvocationTargetException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (String.valueOf(cause.getMessage()).startsWith("Go panic")) throw new AssertionError(m + " " + Arrays.toString(arguments), cause);
            }
        } catch (ReflectiveOperationException | IllegalArgumentException e) { // an abstract class, or a null for a primitive
        }
        return false;
    }

    /** A font's or a profile's name could be any file's. */
    boolean staysInPlace(Executable m, Object[] arguments) {
        return m.getDeclaringClass() != ICC_Profile.class || Arrays.stream(arguments).noneMatch(String.class::isInstance);
    }

    boolean mayBeKept(Object result) {
        if (result instanceof File file) return mayBeKept(Path.of(file.getPath().replaceAll("[^ -~]", "")));
        if (result instanceof Path path) return path.normalize().startsWith(granted);
        return result != null && !(result instanceof String || result instanceof String[] || result instanceof java.net.URI);
    }

    Object argument(Class<?> type) {
        if (type == boolean.class) return pick(2) == 0;
        if (type.isPrimitive()) {
            int choice = pick(256);
            long whole = NUMBERS[choice < 128 ? choice % 12 : choice % NUMBERS.length];
            double real = choice < 224 ? whole : FRACTIONS[choice % FRACTIONS.length];
            return switch (type.getName()) {
                case "byte" -> (Object) (byte) whole;
                case "char" -> (Object) (char) whole;
                case "short" -> (Object) (short) whole;
                case "int" -> (Object) (int) whole;
                case "long" -> (Object) whole;
                case "float" -> (Object) (float) real;
                default -> (Object) real;
            };
        }
        List<Object> fitting = pool.stream().filter(type::isInstance).toList();
        if (fitting.isEmpty()) return type.isArray() ? Array.newInstance(type.getComponentType(), 0) : null;
        int choice = pick(256);
        return choice == 255 ? null : fitting.get(choice % fitting.size());
    }

    void closeAll() {
        for (Object o : pool) {
            try {
                if (o instanceof AutoCloseable closeable) closeable.close();
            } catch (Exception e) { // it may be closed already
            }
        }
        for (File file : Objects.requireNonNullElse(granted.toFile().listFiles(), new File[0])) file.delete();
        granted.toFile().delete();
    }
}
