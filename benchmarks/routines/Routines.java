import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** Prints the best throughput, in MB/s, of the JDK's checksums, digests, codecs and ciphers on 16 KiB. */
public class Routines {
    interface Work { void run() throws Exception; }

    static final byte[] data = new byte[16 << 10], out = new byte[32 << 10];

    static void measure(String name, Work work) throws Exception {
        final int batch = 20;
        long best = Long.MAX_VALUE;
        for (long end = System.nanoTime() + 1_000_000_000, start; (start = System.nanoTime()) < end; ) {
            for (int i = 0; i < batch; i++) work.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(name + "\t" + 1000L * batch * data.length / best);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        random.nextBytes(data);
        for (Checksum sum : List.of(new CRC32(), new CRC32C(), new Adler32())) measure(sum.getClass().getSimpleName(), () -> sum.update(data));
        for (String name : List.of("MD5", "SHA-256", "SHA-512")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            measure(name, () -> digest.update(data));
        }
        byte[] text = Base64.getEncoder().encode(data);
        measure("Base64, encoding", () -> Base64.getEncoder().encode(data, out));
        measure("Base64, decoding", () -> Base64.getDecoder().decode(text, out));
        for (String name : List.of("AES/CTR/NoPadding", "AES/GCM/NoPadding", "AES/CBC/NoPadding", "ChaCha20-Poly1305")) {
            Cipher cipher = Cipher.getInstance(name);
            var key = new SecretKeySpec(data, 0, 32, name.split("[/-]")[0]);
            byte[] iv = new byte[name.matches(".*(CTR|CBC).*") ? 16 : 12];
            measure(name, () -> {
                random.nextBytes(iv);
                cipher.init(Cipher.ENCRYPT_MODE, key, name.contains("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv));
                cipher.doFinal(data, 0, data.length, out);
            });
        }
    }
}
