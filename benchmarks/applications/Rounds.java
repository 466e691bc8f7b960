/** Prints the result of Work.round. Given some seconds, it then repeats that, and prints the median time of the last third. */
public class Rounds {
    public static void main(String[] args) throws Exception {
        Object first = Work.round();
        System.out.println(first);
        if (args.length == 0) return;
        var millis = new java.util.ArrayList<Double>();
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L;
        while (System.nanoTime() < end) {
            long start = System.nanoTime();
            Object result = Work.round();
            millis.add((System.nanoTime() - start) / 1e6);
            if (!result.equals(first)) throw new AssertionError("round " + millis.size() + " gave " + result);
        }
        var late = millis.subList(millis.size() * 2 / 3, millis.size());
        late.sort(null);
        System.out.println(late.get(late.size() / 2));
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
