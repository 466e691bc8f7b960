// jdk: 25
// Inflater and Deflater through every pairing of arrays and direct buffers, with changes of level and with damage.
import module java.base;

public class Deflation {
    static ByteBuffer buffer(boolean direct, int size) { return direct ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size); }

    public static void main(String[] args) throws Exception {
        byte[] text = IntStream.range(0, 9000).mapToObj(i -> "line " + i * i % 977).collect(Collectors.joining("\n")).getBytes();
        for (int kinds = 0; kinds < 8; kinds++) {
            boolean directText = (kinds & 1) != 0, directPacked = (kinds & 2) != 0, raw = (kinds & 4) != 0;
            try (var deflater = new Deflater(5, raw); var inflater = new Inflater(raw)) {
                ByteBuffer dictionary = buffer(directText, 300).put(text, 0, 300).flip();
                ByteBuffer packed = buffer(directPacked, text.length), unpacked = buffer(directText, text.length);
                deflater.setDictionary(dictionary.duplicate());
                deflater.setInput(buffer(directText, text.length).put(text).flip());
                deflater.finish();
                while (!deflater.finished()) deflater.deflate(packed);
                inflater.setInput(packed.flip());
                if (raw || inflater.inflate(unpacked) == 0 && inflater.needsDictionary()) inflater.setDictionary(dictionary);
                inflater.inflate(unpacked);
                show("kinds " + kinds, () -> List.of(inflater.finished(), unpacked.flip().equals(ByteBuffer.wrap(text)), deflater.getAdler(), inflater.getAdler(),
                        deflater.getBytesRead(), deflater.getBytesWritten() == inflater.getBytesRead()));
            }
        }
        var packed = new ByteArrayOutputStream();
        var deflater = new Deflater();
        try (var out = new DeflaterOutputStream(packed, deflater, 64, true)) {
            for (int level = 0; level <= 9; level++) {
                deflater.setLevel(level);
                deflater.setStrategy(level % 3);
                out.write(text, level * 1000, 1000);
                if (level % 4 == 0) out.flush();
            }
            show("dictionary too late", () -> { deflater.setDictionary(text); return null; });
        }
        show("changing levels", () -> Arrays.mismatch(text, new InflaterInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes()));
        show("bad level", () -> new Deflater(12));
        show("unwanted dictionary", () -> { new Inflater().setDictionary(text); return null; });
        for (String damaged : List.of("0102", "7709", "881c", "789c07", "789c0101000000", "789cfd0000", "789c05009204", "789c05000224",
                "789c050080e47f1b", "789c1b03", "789c033e", "789c4b044200", "789c4b040000000002")) {
            var inflater = new Inflater();
            inflater.setInput(HexFormat.of().parseHex(damaged));
            show(damaged, () -> inflater.inflate(new byte[99]));
            show("  counted", () -> List.of(inflater.getBytesRead(), inflater.getBytesWritten()));
        }
        for (Checksum sum : List.of(new CRC32(), new Adler32())) {
            sum.update(-1);
            sum.update(text, 7, 50_000);
            sum.update(buffer(true, 100).put(text, 0, 100).position(3));
            show(sum.getClass().getName(), sum::getValue);
        }
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + Arrays.deepToString(new Object[] {outcome}));
    }
}
