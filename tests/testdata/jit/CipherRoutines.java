// stress: 20000
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** The ciphers, checksums and codecs that compiled code has routines for. */
public class CipherRoutines {
    static final Random random = new Random(1);
    static final CRC32 seen = new CRC32();

    static byte[] bytes(int count) {
        byte[] data = new byte[count];
        random.nextBytes(data);
        return data;
    }

    static void report(String label) {
        System.out.println(label + " " + seen.getValue());
        seen.reset();
    }

    static void cipher(String name, int keySize, int ivSize) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        for (int n = 0; n < 150; n++) {
            var key = new SecretKeySpec(bytes(keySize), name.split("[/-]")[0]);
            byte[] iv = bytes(ivSize), plain = bytes(n * n % 1500);
            if (n % 5 == 0 && name.contains("CTR")) Arrays.fill(iv, n % ivSize, ivSize, (byte) -1);
            var parameters = name.contains("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv);
            cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
            byte[] secret = new byte[cipher.getOutputSize(plain.length)];
            int cut = random.nextInt(plain.length + 1);
            cipher.doFinal(plain, cut, plain.length - cut, secret, cipher.update(plain, 0, cut, secret));
            seen.update(secret);
            cipher.init(Cipher.DECRYPT_MODE, key, parameters);
            if (!Arrays.equals(plain, Arrays.copyOf(secret, cipher.doFinal(secret, 0, secret.length, secret)))) throw new Error(name + n);
        }
        report(name + " " + keySize);
    }

    public static void main(String[] args) throws Exception {
        for (int keySize = 16; keySize <= 32; keySize += 8) {
            cipher("AES/CTR/NoPadding", keySize, 16);
            cipher("AES/GCM/NoPadding", keySize, 12);
            cipher("AES/CBC/PKCS5Padding", keySize, 16);
        }
        cipher("DES/CTR/NoPadding", 8, 8);
        cipher("ChaCha20-Poly1305", 32, 12);

        ByteBuffer direct = ByteBuffer.allocateDirect(2000).put(bytes(2000));
        for (Checksum sum : List.of(new Adler32(), new CRC32C(), new CRC32())) {
            for (int n = 0; n < 1500; n++) {
                sum.update(bytes(n + 9), n % 9, n);
                sum.update(direct.limit(n + n % 11).position(n % 11));
                sum.update(n);
            }
            System.out.println(sum.getClass().getSimpleName() + " " + sum.getValue());
        }
        for (String name : List.of("SHA-384", "SHA-512")) {
            for (int n = 0; n < 500; n++) seen.update(MessageDigest.getInstance(name).digest(bytes(n)));
            report(name);
        }
        var encoders = List.of(Base64.getEncoder(), Base64.getUrlEncoder(), Base64.getMimeEncoder());
        var decoders = List.of(Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder());
        for (int n = 0; n < 2000; n++) {
            byte[] text = encoders.get(n % 3).encode(bytes(1 + n % 200));
            seen.update(text);
            if (n % 4 == 0) text[random.nextInt(text.length)] = (byte) random.nextInt();
            try {
                seen.update(decoders.get(n % 3).decode(text));
            } catch (IllegalArgumentException e) {
                seen.update(e.getMessage().getBytes());
            }
        }
        report("Base64");
    }
}
