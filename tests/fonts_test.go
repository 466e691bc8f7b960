package tests

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/font/gofont/gosmallcaps"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const letteringSource = `
import java.awt.*;
import java.awt.image.BufferedImage;

public class Lettering {
    public static void main(String[] args) throws Exception {
        for (String family : args) {
            var image = new BufferedImage(40, 40, BufferedImage.TYPE_INT_RGB);
            Graphics2D g = image.createGraphics();
            g.setFont(new Font(family, Font.PLAIN, 30));
            g.drawString("_H", 0, 30);
            var encoded = new java.io.ByteArrayOutputStream(); // ImageIO would use a temporary file
            javax.imageio.ImageIO.write(image, "png", encoded);
            image = javax.imageio.ImageIO.read(new java.io.ByteArrayInputStream(encoded.toByteArray()));
            boolean hasInk = java.util.Arrays.stream(image.getRGB(0, 0, 40, 40, null, 0, 40)).anyMatch(pixel -> pixel == -1);
            System.out.println(g.getFont().getFamily() + " " + hasInk + " " + (g.getFontMetrics().charWidth('i') == g.getFontMetrics().charWidth('m')));
        }
    }
}`

// noFonts is the environment of a machine that has none.
func noFonts(t *testing.T) []string {
	config := filepath.Join(t.TempDir(), "fonts.conf")
	check(t, os.WriteFile(config, []byte("<fontconfig><dir>/absent</dir></fontconfig>"), 0o600))
	return []string{"FONTCONFIG_FILE=" + config}
}

func TestAMachineWithNoFontsGetsSome(t *testing.T) {
	classes := javatest.CompileText(t, "Lettering", letteringSource).ClassPath
	got := javatest.Command{Args: append(bromo(t), "-Duser.home=.", "-cp", classes, "Lettering", "Serif", "Monospaced", "Go"), Env: noFonts(t)}.Run(t)
	if got != (javatest.Result{Stdout: "Serif true false\nMonospaced true true\nGo true false\n"}) {
		t.Errorf("got %+v", got)
	}
}

func TestPackCarriesFonts(t *testing.T) {
	program, fonts := filepath.Join(t.TempDir(), "app"), t.TempDir()
	command := bromoctl(t, "pack", "-o", program, "--font", fonts, "--omit-modules", "jdk.charsets,jdk.localedata", "--",
		"-Duser.home=/dev/null", "-cp", javatest.CompileText(t, "Lettering", letteringSource).ClassPath, "Lettering")
	failsSaying(t, "holds none", command)
	check(t, os.WriteFile(filepath.Join(fonts, "caps.ttf"), gosmallcaps.TTF, 0o600))
	if packed := (javatest.Command{Args: command}).Run(t); packed.Status != 0 {
		t.Fatalf("got %+v", packed)
	}
	if got := runAlone(t, program, "Go Smallcaps", "Dialog"); got != (javatest.Result{Stdout: "Go Smallcaps true false\nDialog true false\n"}) {
		t.Errorf("got %+v", got)
	}
}
