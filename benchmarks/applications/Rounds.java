/** Prints the result of Work.round. Given an argument, it then repeats that for the milliseconds on each line of its input. */
public class Rounds {
    public static void main(String[] args) throws Exception {
        Object first = Work.round();
        System.out.println(first);
        if (args.length == 0) return;
        var turns = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        for (String millis; (millis = turns.readLine()) != null; ) {
            long start = System.nanoTime(), end = start + Long.parseLong(millis) * 1_000_000, rounds = 0;
            for (; System.nanoTime() < end; rounds++) {
                Object result = Work.round();
                if (!result.equals(first)) throw new AssertionError("a later round gave " + result);
            }
            System.out.println("round: " + (System.nanoTime() - start) / rounds);
        }
    }

    /** Some text in made-up words, of which a few are frequent. */
    static String prose(java.util.Random random, int words) {
        var text = new StringBuilder();
        for (int i = 0; i < words; i++) {
            long word = 37 + (long) Math.pow(5000, random.nextDouble()) * 7919;
            text.append(i == 0 ? "" : " ").append(Long.toString(word, 36));
        }
        return text.toString();
    }
}
