// maven: com.google.zxing:core:3.5.4
import com.google.zxing.*;
import com.google.zxing.common.*;
import com.google.zxing.qrcode.*;

/** Draws QR codes and reads them back. */
class Work {
    static Object round() throws Exception {
        var random = new java.util.Random(1);
        int hash = 0, side = 400;
        for (int i = 0; i < 20; i++) {
            BitMatrix code = new QRCodeWriter().encode(Rounds.prose(random, 50), BarcodeFormat.QR_CODE, side, side);
            int[] pixels = new int[side * side];
            java.util.Arrays.setAll(pixels, at -> code.get(at % side, at / side) ? 0x202020 : 0xe0e0e0);
            var picture = new BinaryBitmap(new HybridBinarizer(new RGBLuminanceSource(side, side, pixels)));
            hash = 31 * hash + new QRCodeReader().decode(picture, java.util.Map.of(DecodeHintType.PURE_BARCODE, true)).getText().hashCode();
        }
        return hash;
    }
}
