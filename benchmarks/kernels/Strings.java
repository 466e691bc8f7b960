import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Random;

/** Building, scanning, splitting, formatting and converting text. */
public class Strings {
    static final String text = prose("etaoinshrdlu"), greek = prose("\u03b1\u03b2\u03b3\u03b4eta");

    static String prose(String letters) {
        Random random = new Random(4);
        StringBuilder out = new StringBuilder();
        while (out.length() < 100_000) out.append(random.nextInt(6) == 0 ? ' ' : letters.charAt(random.nextInt(letters.length())));
        return out.toString();
    }

    static int vowels(String s) {
        int count = 0;
        for (int i = 0; i < s.length(); i++) {
            char c = s.charAt(i);
            if (c == 'a' || c == 'e' || c == 'o') count++;
        }
        return count;
    }

    static long scan() {
        long sum = 0;
        for (int pass = 0; pass < 4; pass++) sum += vowels(text) + vowels(greek);
        return sum;
    }

    static long escape() {
        long sum = 0;
        for (int pass = 0; pass < 3; pass++) {
            StringBuilder out = new StringBuilder();
            for (char c : text.toCharArray()) {
                switch (c) {
                    case ' ' -> out.append("%20");
                    case 'e', 't' -> out.append(Character.toUpperCase(c));
                    default -> out.append(c);
                }
            }
            sum += out.toString().hashCode();
        }
        return sum;
    }

    static long concatenate() {
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            sum += ("item " + i + " of " + sum).length() + new StringBuilder().append('#').append(i).append(": ").toString().length();
        }
        return sum;
    }

    static long split() {
        long sum = 0;
        for (int pass = 0; pass < 3; pass++) {
            for (String word : text.split(" ")) {
                if (word.startsWith("t") || word.equalsIgnoreCase("THE")) sum += word.toUpperCase(Locale.ROOT).indexOf("EA");
                sum += word.replace('a', 'o').compareTo("no");
            }
        }
        return sum;
    }

    static long numbers() {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += String.format(Locale.ROOT, "%5d %s", i, "x").length() + Long.parseLong(Long.toString(i * 7919L));
            sum += (long) Double.parseDouble(Double.toString(i / 7.0));
        }
        return sum;
    }

    static long encode() {
        long sum = 0;
        for (int pass = 0; pass < 2; pass++) {
            sum += new String(greek.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
            sum += new StringBuilder(text).reverse().indexOf("shrd");
        }
        return sum;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 100; round++) {
            sum = sum * 31 + scan();
            sum = sum * 31 + escape();
            sum = sum * 31 + concatenate();
            sum = sum * 31 + split();
            sum = sum * 31 + numbers();
            sum = sum * 31 + encode();
        }
        System.out.println(sum);
    }
}
