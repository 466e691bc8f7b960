// stress: 20000
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.*;

/** The digests and the products of BigInteger that compiled code has routines for. */
public class NumberRoutines {
    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (String name : List.of("SHA-1", "SHA-224", "SHA-256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            byte[] data = new byte[1000], result = {};
            random.nextBytes(data);
            for (int n = 0; n < 900; n++) {
                digest.update(data, n % 70, n);
                result = digest.digest(result);
            }
            System.out.println(name + " " + HexFormat.of().formatHex(result));
        }
        long sum = 0;
        for (int n = 1; n < 1500; n++) {
            BigInteger x = new BigInteger(n % 100 == 0 ? 40_000 : 2 * n, random), y = new BigInteger(random.nextInt(2000), random);
            sum = 31 * sum + x.multiply(y).hashCode() + x.multiply(x).hashCode();
            sum = 31 * sum + y.modPow(BigInteger.valueOf(n), new BigInteger(n / 2 + 2, random).setBit(0)).hashCode();
        }
        System.out.println(sum);
    }
}
