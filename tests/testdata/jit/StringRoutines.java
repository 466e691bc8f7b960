// stress: 20000
import java.nio.*;
import java.nio.charset.*;
import java.util.*;

/** The methods on strings that compiled code has routines for, in both codings. */
public class StringRoutines {
    static final Random random = new Random(1);
    static final List<String> ALPHABETS = List.of("ab", "aaaaaaaaaaaaaaaaaaaaaaab\u00e9", "aaaaaaaaaaaaaaab\u0161\u6100");
    static final List<Charset> CHARSETS = List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII);
    static long sum;

    static void see(long value) {
        sum = sum * 1_000_003 + value;
    }

    static String text(int n) {
        String alphabet = ALPHABETS.get(random.nextInt(ALPHABETS.size()));
        char[] chars = new char[n];
        for (int i = 0; i < n; i++) {
            chars[i] = alphabet.charAt(random.nextInt(alphabet.length()));
        }
        return new String(chars);
    }

    static void search(String s) {
        int from = random.nextInt(s.length() + 3) - 1;
        for (char c : "b\u00e9\u0161".toCharArray()) {
            see(s.indexOf(c) + 1000 * s.indexOf(c, from));
        }
        for (String pattern : new String[] {text(random.nextInt(6)), s.substring(s.length() / 2), s + "a"}) {
            see(s.indexOf(pattern) + 1000 * s.indexOf(pattern, from));
        }
    }

    static void compare(String s) {
        String other = s.substring(0, random.nextInt(s.length() + 1));
        other += text(s.length() - other.length() + random.nextInt(2));
        see(s.compareTo(other) + (s.equals(other) ? 1 << 20 : 0) + (s.startsWith(other) ? 1 << 21 : 0));
        see(other.hashCode());
    }

    static void convert(String s) {
        char[] chars = new char[s.length() + 2];
        try {
            s.getChars(0, s.length(), chars, random.nextInt(4));
        } catch (IndexOutOfBoundsException e) {
            see(e.getMessage().hashCode());
        }
        see(Arrays.hashCode(chars) + new StringBuilder("\u0161").append(s).substring(1).hashCode());
        for (Charset charset : CHARSETS) {
            byte[] bytes = s.getBytes(charset);
            see(Arrays.hashCode(bytes) + new String(bytes, charset).hashCode());
            ByteBuffer encoded = ByteBuffer.allocate(s.length());
            see(charset.newEncoder().encode(CharBuffer.wrap(chars), encoded, true).toString().hashCode());
            see(encoded.position() + Arrays.hashCode(encoded.array()));
        }
    }

    public static void main(String[] args) {
        for (int round = 0; round < 12; round++) {
            for (int n = 0; n < 200; n++) {
                String s = text(n);
                search(s);
                compare(s);
                convert(s);
            }
            System.out.println(sum);
        }
        String huge = "a".repeat(1_100_000) + "b";
        see(huge.indexOf('b') + huge.indexOf("aab") + huge.indexOf("aca"));
        compare(huge);
        System.out.println(sum);
    }
}
