// maven: org.bouncycastle:bcprov-jdk18on:1.87
import org.bouncycastle.crypto.digests.*;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.modes.GCMBlockCipher;
import org.bouncycastle.crypto.params.*;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** Encrypts, hashes and signs in plain Java. */
class Work {
    static Object round() throws Exception {
        byte[] message = new byte[1 << 20], key = new byte[32], signature = new byte[64];
        var cipher = GCMBlockCipher.newInstance(AESEngine.newInstance());
        cipher.init(true, new AEADParameters(new KeyParameter(key), 128, new byte[12]));
        byte[] sealed = new byte[cipher.getOutputSize(message.length)];
        cipher.doFinal(sealed, cipher.processBytes(message, 0, message.length, sealed, 0));
        for (var digest : java.util.List.of(new SHA3Digest(256), new SHA256Digest(), new Blake2bDigest(256))) {
            digest.update(sealed, 0, sealed.length);
            digest.update(key, 0, key.length);
            digest.doFinal(key, 0);
        }
        for (int i = 0; i < 100; i++) Ed25519.sign(key, 0, signature.clone(), 0, 64, signature, 0);
        return java.util.HexFormat.of().formatHex(signature);
    }
}
