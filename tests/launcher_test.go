package tests

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const echoSource = `
public class Echo {
    public static void main(String[] args) {
        System.out.println(System.getProperty("greeting"));
        for (String arg : args) System.out.println(arg);
    }
}`

// launcherFolder makes a folder of good and damaged inputs.
func launcherFolder(t *testing.T) string {
	class, err := os.ReadFile(filepath.Join(javatest.CompileText(t, "Echo", echoSource).ClassPath, "Echo.class"))
	check(t, err)
	patched := func(at int, b byte) []byte { return slices.Replace(slices.Clone(class), at, at+1, b) }
	const (
		manifest     = "Manifest-Version: 1.0\r\nMain-Class: Echo\r\n"
		majorVersion = 7  // Offset of its low byte.
		firstTag     = 10 // Offset of the constant pool.
	)
	jar := makeJar(t, manifest, class)
	folder := t.TempDir()
	for name, data := range map[string][]byte{
		"good/Echo.class":    class,
		"good/Renamed.class": class,
		"cut/Echo.class":     class[:len(class)/2],
		"empty/Echo.class":   nil,
		"magic/Echo.class":   patched(0, 0),
		"future/Echo.class":  patched(majorVersion, 99),
		"pool/Echo.class":    patched(firstTag, 99),
		"long/Echo.class":    append(slices.Clone(class), 0),
		"my app é.jar":       jar,
		"cut.jar":            jar[:len(jar)/2],
		"directory.jar":      bytes.ReplaceAll(jar, []byte("PK\x01\x02"), []byte("XXXX")),
		"library.jar":        makeJar(t, "Manifest-Version: 1.0\n", class),
		"badclass.jar":       makeJar(t, manifest, class[:20]),
		"arguments":          []byte("# saved on Windows\r\n\"-Dgreeting=from a file\"\r\n-cp\tgood\r\n"),
		"jdk17/release":      []byte(`JAVA_VERSION="17.0.1"`),
		"hollow/release":     []byte(`JAVA_VERSION="25"`),
		"broken/release":     []byte(`JAVA_VERSION="25"`),
		"broken/lib/modules": bytes.Repeat([]byte("not an image "), 100),
	} {
		path := filepath.Join(folder, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, data, 0o644))
	}
	return folder
}

func makeJar(t *testing.T, manifest string, class []byte) []byte {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	for name, data := range map[string][]byte{"META-INF/MANIFEST.MF": []byte(manifest), "Echo.class": class} {
		entry, err := archive.Create(name)
		check(t, err)
		_, err = entry.Write(data)
		check(t, err)
	}
	check(t, archive.Close())
	return jar.Bytes()
}

func TestLauncherRuns(t *testing.T) {
	folder := launcherFolder(t)
	for _, c := range []struct {
		name      string
		args, env []string
		want      string
	}{
		{"class", []string{"-Dgreeting=hi", "-cp", "good", "Echo", "a b", "", "中😀"}, nil, "hi\na b\n\n中😀\n"},
		{"jar", []string{"-jar", "my app é.jar", "-x"}, nil, "null\n-x\n"},
		{"argument file", []string{"@arguments", "Echo", "@kept"}, nil, "from a file\n@kept\n"},
		{"environment", []string{"Echo"}, []string{"CLASSPATH=good", "JAVA_TOOL_OPTIONS=-Dgreeting=tool"}, "tool\n"},
		{"dry run", []string{"--dry-run", "-cp", "good", "Echo"}, nil, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := javatest.Command{Args: bromo(t, c.args...), Dir: folder, Env: c.env}.Run(t)
			if got.Status != 0 || got.Stdout != c.want {
				t.Errorf("got %+v, want the output %q", got, c.want)
			}
		})
	}
}

func TestLauncherPrintsInformation(t *testing.T) {
	for option, want := range map[string]string{
		"--version": "openjdk 25", "--help": "--class-path", "--list-modules": "java.base@25",
		"--describe-module=java.sql": "exports javax.sql",
	} {
		t.Run(option, func(t *testing.T) {
			if got := (javatest.Command{Args: bromo(t, option)}).Run(t); got.Status != 0 || !strings.Contains(got.Stdout, want) {
				t.Errorf("got %+v, want %q on standard output", got, want)
			}
		})
	}
}

func TestLauncherRefusesBadInput(t *testing.T) {
	folder := launcherFolder(t)
	for _, c := range []struct{ name, line, home, want string }{
		{"missing JDK", "-cp good Echo", "gone", "does not exist"},
		{"folder that is no JDK", "-cp good Echo", "good", "is not a JDK"},
		{"old JDK", "-cp good Echo", "jdk17", "holds Java 17.0.1"},
		{"JDK without an image", "-cp good Echo", "hollow", "has no class library"},
		{"JDK with a damaged image", "-cp good Echo", "broken", "modules"},
		{"nothing to run", "", "", "Usage:"},
		{"unknown option", "--odd Echo", "", "Unrecognized option: --odd"},
		{"unknown flag", "-XX:+Odd Echo", "", "Unrecognized VM option 'Odd'"},
		{"bad size", "-Xmx12q Echo", "", "Invalid maximum heap size: -Xmx12q"},
		{"missing argument file", "@gone", "", "could not open `gone'"},
		{"missing main class", "-cp good Gone", "", "Could not find or load main class Gone"},
		{"class without main", "java.lang.Object", "", "Main method not found in class java.lang.Object"},
		{"renamed class", "-cp good Renamed", "", "wrong name"},
		{"missing module", "-m gone/a.B", "", "Module gone not found"},
		{"missing jar", "-jar gone.jar", "", "Unable to access jarfile gone.jar"},
		{"cut jar", "-jar cut.jar", "", "Invalid or corrupt jarfile cut.jar"},
		{"jar with a damaged directory", "-jar directory.jar", "", "directory.jar"},
		{"jar without a main class", "-jar library.jar", "", "no main manifest attribute"},
		{"jar with a damaged class", "-jar badclass.jar", "", "java.lang.ClassFormatError"},
		{"cut class", "-cp cut Echo", "", "java.lang.ClassFormatError: Truncated class file"},
		{"empty class", "-cp empty Echo", "", "java.lang.ClassFormatError: Truncated class file"},
		{"bad magic", "-cp magic Echo", "", "java.lang.ClassFormatError: Incompatible magic value"},
		{"bad constant", "-cp pool Echo", "", "java.lang.ClassFormatError: Unknown constant tag 99"},
		{"trailing bytes", "-cp long Echo", "", "java.lang.ClassFormatError: Extra bytes"},
		{"future class", "-cp future Echo", "", "java.lang.UnsupportedClassVersionError"},
	} {
		t.Run(c.name, func(t *testing.T) {
			command := javatest.Command{Args: bromo(t, strings.Fields(c.line)...), Dir: folder}
			if c.home != "" {
				command.Env = []string{"JAVA_HOME=" + filepath.Join(folder, c.home)}
			}
			got := command.Run(t)
			output := got.Stdout + got.Stderr
			if got.Status != 1 || !strings.Contains(output, c.want) || strings.Contains(output, "goroutine ") {
				t.Errorf("got status %d and\n%s\nwant status 1, %q and no Go panic", got.Status, output, c.want)
			}
		})
	}
}
