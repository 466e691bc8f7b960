// A property that main sets before it first uses a part of the JDK takes effect, though a boot snapshot has warmed that part.
import java.util.*;

public class LateProperties {
    public static void main(String[] args) {
        System.getProperties().putAll(Map.of("java.util.Arrays.useLegacyMergeSort", "true"));
        Random random = new Random(1);
        Integer[] values = new Integer[2000];
        Arrays.fill(values, 1);
        Arrays.sort(values, new Comparator<Integer>() {
            public int compare(Integer a, Integer b) { return random.nextInt(3) - 1; }
        });
        System.out.println("comparisons end at " + random.nextInt());
        System.out.println("was " + System.setProperty("java.locale.providers", "SPI"));
        System.out.println(String.format(Locale.GERMANY, "%,.1f %tB", 1234.5, java.time.Month.MARCH));
    }
}
