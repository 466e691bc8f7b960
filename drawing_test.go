//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const painterSource = `
import java.awt.*;
import java.awt.color.ColorSpace;
import java.awt.font.TextLayout;
import java.awt.image.*;
import java.io.*;
import java.util.Arrays;
import javax.imageio.*;

public class Painter {
    static final ImageReader reader = ImageIO.getImageReadersByFormatName("jpeg").next();
    static final ColorConvertOp toGray = new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null);

    static { ImageIO.setUseCache(false); }

    static byte[] jpeg(BufferedImage image) throws IOException {
        var bytes = new ByteArrayOutputStream();
        ImageIO.write(image, "jpeg", bytes);
        return bytes.toByteArray();
    }

    public static int paint(String text, int size) throws IOException {
        var image = new BufferedImage(90, 30, BufferedImage.TYPE_INT_RGB);
        Graphics2D g = image.createGraphics();
        g.setFont(new Font("Dialog", Font.PLAIN, size));
        new TextLayout(text + "e\u0301", g.getFont(), g.getFontRenderContext()).draw(g, 2, 20);
        reader.setInput(ImageIO.createImageInputStream(new ByteArrayInputStream(jpeg(image))));
        return Arrays.hashCode(toGray.filter(reader.read(0), null).getRaster().getPixels(0, 0, 90, 30, (int[]) null));
    }

    public static void blurForEver() {
        new ConvolveOp(new Kernel(999, 999, new float[999 * 999])).filter(new BufferedImage(2000, 2000, BufferedImage.TYPE_BYTE_GRAY), null);
    }

    /** Reads a few pixels of a progressive file that claims to have four billion. */
    public static void readHuge() throws IOException {
        byte[] file = jpeg(new BufferedImage(8, 8, BufferedImage.TYPE_INT_RGB));
        int frame = new String(file, "ISO-8859-1").indexOf("\u00ff\u00c0");
        file[frame + 1] = (byte) 0xc2;
        Arrays.fill(file, frame + 5, frame + 9, (byte) 0xf0);
        reader.setInput(ImageIO.createImageInputStream(new ByteArrayInputStream(file)));
        var param = reader.getDefaultReadParam();
        param.setSourceRegion(new Rectangle(4, 4));
        reader.readRaster(0, param);
    }

    public static void hideMissingNative() throws Exception {
        var method = SplashScreen.class.getDeclaredMethod("_getInstance");
        method.setAccessible(true);
        try {
            method.invoke(null);
        } catch (java.lang.reflect.InvocationTargetException hidden) {
        }
    }
}`

func startPainter(t *testing.T, cfg bromo.Config) *bromo.VM {
	cfg.JavaHome, cfg.ClassPath = javatest.Home(t), []string{javatest.CompileText(t, "Painter", painterSource).ClassPath}
	cfg.Options = append(cfg.Options, "-Xmx128m", "-Duser.home="+t.TempDir())
	cfg.Env = []string{"DISPLAY=:0"} // which must not make it look for a screen
	vm, err := bromo.New(t.Context(), cfg)
	check(t, err)
	t.Cleanup(func() { _ = vm.Close() })
	return vm
}

func TestFontsCodecsAndProfilesSurviveASnapshot(t *testing.T) {
	origin := startPainter(t, bromo.Config{})
	old := static(t, origin, "Painter", "paint", "seen", 12)
	s := take(t, origin, nil)
	fresh := static(t, origin, "Painter", "paint", "NEW", 17)
	check(t, origin.Close())
	if old == fresh {
		t.Fatal("the text does not show in the checksum")
	}
	vm := restore(t, s, bromo.Config{})
	equal(t, static(t, vm, "Painter", "paint", "seen", 12), old)
	equal(t, static(t, vm, "Painter", "paint", "NEW", 17), fresh)
}

func TestDrawingHasLimits(t *testing.T) {
	var stderr bytes.Buffer
	vm := startPainter(t, bromo.Config{Stderr: &stderr, Options: []string{"--add-opens=java.desktop/java.awt=ALL-UNNAMED"}})
	failsWith(t, errOf(vm.CallStatic(t.Context(), "Painter", "readHuge")), "OutOfMemoryError", "progressive JPEG")

	static(t, vm, "Painter", "hideMissingNative")
	static(t, vm, "Painter", "hideMissingNative")
	if text := stderr.String(); strings.Count(text, "\n") != 1 || !strings.Contains(text, "SplashScreen._getInstance()") {
		t.Errorf("for a missing native, standard error has %q", text)
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	is(t, errOf(vm.CallStatic(ctx, "Painter", "blurForEver")), context.DeadlineExceeded)
}
