// Math.exp, log and pow give the same bits in every tier, stay within a unit of StrictMath's, and treat the unusual arguments
// as it does.
import java.util.Random;
import java.util.function.DoubleBinaryOperator;

public class Elementary {
    static final double[] UNUSUAL = {0.0, -0.0, 1, -1, 2, -3, Double.MIN_VALUE, Double.MAX_VALUE, 800, -800,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static double[] all(double x, double y) {
        return new double[] {Math.exp(y), Math.log(x), Math.pow(x, y), Math.pow(x, 2), Math.pow(-x, Math.rint(y)), Math.exp(0.25)};
    }

    static int strays(double x, double y) {
        double[] got = all(x, y);
        double[] strict = {StrictMath.exp(y), StrictMath.log(x), StrictMath.pow(x, y), x * x, StrictMath.pow(-x, Math.rint(y)), StrictMath.exp(0.25)};
        int strays = 0;
        for (int i = 0; i < got.length; i++) {
            boolean isNear = strict[i] != 0 && Math.abs(got[i] - strict[i]) <= Math.ulp(strict[i]) && Double.isFinite(strict[i]);
            if (Double.compare(got[i], strict[i]) != 0 && !isNear) strays++;
        }
        return strays;
    }

    static long checksum() {
        var random = new Random(1);
        DoubleBinaryOperator pow = Math::pow;
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            double x = random.nextDouble(50), y = random.nextDouble(-40, 40);
            for (double result : all(x, y)) sum = 31 * sum + Double.doubleToRawLongBits(result);
            sum += Double.doubleToRawLongBits(pow.applyAsDouble(x, y)) + strays(x, y);
        }
        return sum;
    }

    public static void main(String[] args) {
        long first = checksum();
        int changed = 0, strays = 0;
        var random = new Random(2);
        for (int round = 0; round < 40; round++) {
            if (checksum() != first) changed++;
            for (int i = 0; i < 100; i++) strays += strays(random.nextDouble(3), random.nextDouble(-700, 700));
            for (int i = 0; round >= 20 && i < UNUSUAL.length; i++) {
                for (double y : UNUSUAL) strays += strays(UNUSUAL[i], y);
            }
        }
        System.out.println(changed + " rounds differ from the first, and " + strays + " results stray");
    }
}
