// flags: -Djava.util.prefs.userRoot=prefs -Djava.awt.headless=true
// What Java is told about the machine and its user; preferences; AWT classes that hold data.
import module java.base;
import com.sun.security.auth.module.UnixSystem;
import java.awt.Dimension;
import java.awt.Font;
import java.awt.Insets;
import java.awt.image.BufferedImage;
import java.util.prefs.Preferences;

public class PlatformData {
    public static void main(String[] args) throws Exception {
        for (String key : ("os.name os.arch os.version user.name user.home user.language user.country java.io.tmpdir file.separator "
                + "path.separator native.encoding stdin.encoding stderr.encoding sun.cpu.endian sun.io.unicode.encoding").split(" ")) {
            show(key, () -> System.getProperty(key));
        }
        show("working directory", () -> Files.isSameFile(Path.of(System.getProperty("user.dir")), Files.createDirectory(Path.of("d")).resolve("..")));
        show("environment", () -> Arrays.asList(System.getenv("PATH"), System.getenv("NO SUCH NAME")));
        show("time zone", () -> TimeZone.getDefault().getID());
        var unix = new UnixSystem();
        show("account", () -> List.of(unix.getUsername(), unix.getUid(), unix.getGid(), Arrays.toString(unix.getGroups())));

        Preferences node = Preferences.userRoot().node("a/b");
        node.putInt("answer", 42);
        node.flush();
        show("preferences", () -> Files.readString(Path.of("prefs/.java/.userPrefs/a/b/prefs.xml")).contains("\"42\""));
        node.removeNode();

        var image = new BufferedImage(3, 2, BufferedImage.TYPE_INT_ARGB);
        image.setRGB(2, 1, 0x12345678);
        show("image", () -> List.of(image.getRGB(2, 1), new BufferedImage(9, 9, BufferedImage.TYPE_BYTE_BINARY).getRGB(0, 0)));
        var profile = java.awt.color.ICC_Profile.getInstance(java.awt.color.ICC_Profile.getInstance(java.awt.color.ColorSpace.CS_sRGB).getData());
        show("colour profile", () -> List.of(profile.getClass(), profile.getNumComponents(), Arrays.toString(profile.getData(profile.icSigMediaWhitePointTag))));
        show("missing tag", () -> profile.getData(1));
        show("geometry", () -> List.of(new Dimension(1, 2), new Insets(1, 2, 3, 4), new Font("Serif", Font.BOLD, 12).getSize()));
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + Arrays.deepToString(new Object[] {outcome}));
    }
}
