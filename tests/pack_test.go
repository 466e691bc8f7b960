package tests

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/os/apple"
	bundles "github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const packedSource = `
import java.net.URI;
import java.nio.file.*;
import java.security.MessageDigest;
import java.time.*;
import java.util.*;

public class Packed {
    public static void main(String[] args) throws Exception {
        System.out.println(List.of(args) + " " + System.getProperty("colour") + " " + Class.forName("lib.Far").getPackage().getImplementationVersion());
        System.out.println(java.sql.Types.INTEGER + " " + java.sql.Date.valueOf("2020-02-29") + " " + String.format(Locale.GERMANY, "%,d", 1234) +
            " " + String.format(Locale.ITALY, "%,d", 1234));
        System.out.println(Instant.EPOCH.atZone(ZoneId.of("Asia/Tokyo")).getHour() + " " + MessageDigest.getInstance("SHA-256").digest().length +
            " " + javax.crypto.Cipher.getMaxAllowedKeyLength("AES"));
        Path modules = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
        System.out.println(Files.exists(modules.resolve("java.sql/java/sql/Date.class")) + " " + Files.list(modules).count() + " " +
            Files.exists(modules.resolve("/packages/java.awt")) + " " + ModuleLayer.boot().modules().size());
        System.out.println(Class.forName("lib.Far").getResource("Far.class").toString().contains("/.bromo/"));
        System.exit(7);
    }
}`

const embedderSource = `package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"

	"github.com/bromovm/bromo"
)

//go:embed app.bundle
var data []byte

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	ctx, bundle := context.Background(), must(bromo.OpenBundle(data))
	snapshot := must(must(bromo.New(ctx, bromo.Config{Bundle: bundle})).Snapshot(ctx, nil))
	_, err := bromo.New(ctx, bromo.Config{Snapshot: snapshot})
	fmt.Println(err)
	fmt.Println(must(bromo.New(ctx, bromo.Config{Bundle: bundle, Snapshot: snapshot})).RunMain(ctx, "Packed"))
}
`

// packedApp makes a jar whose manifest leads to a folder by a relative path, and to a jar by an absolute one.
func packedApp(t *testing.T) string {
	folder := t.TempDir()
	check(t, os.CopyFS(filepath.Join(folder, "the classes"), os.DirFS(javatest.CompileText(t, "Packed", packedSource).ClassPath)))
	far, app := filepath.Join(t.TempDir(), "far.jar"), filepath.Join(folder, "app.jar")
	writeJar(t, far, "Manifest-Version: 1.0\nImplementation-Version: 9\n", "lib/Far", 0)
	writeJar(t, app, "Manifest-Version: 1.0\r\nClass-Path: the%20cla\r\n sses/ absent.jar\r\n  "+far+"\r\nMain-Class: Packed\r\n", "Unused", 0)
	return app
}

// runAlone runs a static program with no JDK to find: as root, in a folder that holds nothing else.
func runAlone(t *testing.T, program string, args ...string) javatest.Result {
	file, err := elf.Open(program)
	check(t, err)
	defer file.Close()
	if libraries, _ := file.ImportedLibraries(); len(libraries) > 0 {
		t.Errorf("%s needs %v", program, libraries)
	}
	command := []string{program}
	if exec.Command("chroot", "/", "true").Run() == nil {
		if apple.Rules { // which have no files in memory, but always a temporary folder
			check(t, os.MkdirAll(filepath.Join(filepath.Dir(program), "tmp"), 0o700))
		}
		command = []string{"chroot", filepath.Dir(program), "/" + filepath.Base(program)}
	}
	return javatest.Command{Args: append(command, args...), Env: []string{"JAVA_HOME=/absent", "XDG_CACHE_HOME=" + t.TempDir()}}.Run(t)
}

// workspaceEnv builds a static program in a workspace, which allows no -mod flag.
func workspaceEnv() []string {
	flags := slices.DeleteFunc(strings.Fields(os.Getenv("GOFLAGS")), func(flag string) bool { return strings.HasPrefix(flag, "-mod") })
	return []string{"CGO_ENABLED=0", "GOFLAGS=" + strings.Join(flags, " ")}
}

func TestPack(t *testing.T) {
	program, module := filepath.Join(t.TempDir(), "app"), t.TempDir()
	bundle := filepath.Join(module, "app.bundle")
	app := packedApp(t)
	packed := javatest.Command{Args: bromoctl(t, "pack", "-o", program, "--bundle", bundle, "--omit-modules", "jdk.charsets", "--locales", "de",
		"--include", filepath.Join(filepath.Dir(app), "the classes"), "--", "-Dcolour=green", "-jar", app, "first")}.Run(t)
	const modules = "java.base, java.logging, java.sql, java.transaction.xa, java.xml, jdk.localedata, jdk.zipfs"
	if packed.Status != 0 || !strings.HasPrefix(packed.Stdout, "Packed "+app+"\n") || !strings.HasSuffix(packed.Stdout, "Jars: 3. Modules: "+modules+".\n") {
		t.Fatalf("got %+v", packed)
	}
	const output = " green 9\n4 2020-02-29 1.234 1,234\n9 32 2147483647\ntrue 7 false 7\ntrue\n"
	if got := runAlone(t, program, "-version", "@text"); got != (javatest.Result{Stdout: "[first, -version, @text]" + output, Status: 7}) {
		t.Errorf("got %+v", got)
	}

	archive, err := zip.OpenReader(bundle)
	check(t, err)
	defer archive.Close()
	if licences, _ := fs.Glob(archive, "jdk/legal/java.base/*"); len(licences) == 0 {
		t.Error("the bundle has no licence files")
	}

	root, err := filepath.Abs("..")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(module, "main.go"), []byte(embedderSource), 0o600))
	check(t, os.WriteFile(filepath.Join(module, "go.mod"), []byte("module embedder\ngo 1.26.0\n"), 0o600))
	embedder := filepath.Join(t.TempDir(), "embedder")
	for _, args := range [][]string{{"go", "work", "init", ".", root}, {"go", "build", "-o", embedder}} {
		if got := (javatest.Command{Args: args, Dir: module, Env: workspaceEnv()}).Run(t); got.Status != 0 {
			t.Fatal(got.Stderr)
		}
	}
	if got := runAlone(t, embedder); !strings.Contains(got.Stdout, "needs the bundle that it was taken with: that of app.jar") ||
		!strings.Contains(got.Stdout, "\n[]"+output) {
		t.Errorf("got %+v", got)
	}

	if got := (javatest.Command{Args: bromoctl(t, "check", program, bundle)}).Run(t); strings.Count(got.Stdout, "a sound bundle") != 2 {
		t.Errorf("got %+v", got)
	}
	damage(t, bundle)
	failsSaying(t, "damaged at jdk/lib/modules", bromoctl(t, "check", bundle))

	info, err := os.Stat(program)
	check(t, err)
	check(t, os.Truncate(program, info.Size()-1000))
	failsSaying(t, "cut short", []string{program})
}

// TestPackLeavesPrivateFilesOut also holds what it writes to the umask.
func TestPackLeavesPrivateFilesOut(t *testing.T) {
	const secret = "the password of the database"
	beside, named, bundle := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "app.bundle")
	app := filepath.Join(beside, "app.jar")
	writeJar(t, app, "Manifest-Version: 1.0\nClass-Path: .\n", "Unused", 0)
	for _, path := range []string{beside + "/notes.txt", named + "/.env", named + "/public.txt"} {
		check(t, os.WriteFile(path, []byte(secret), 0o600))
	}
	pack := bromoctl(t, "pack", "--bundle", bundle, "--omit-modules", "jdk.charsets,jdk.localedata", "--", "-cp", app+":"+named)
	got := javatest.Command{Args: append([]string{"sh", "-c", `umask 077; exec "$@"`, "sh"}, pack...)}.Run(t)
	if !strings.Contains(got.Stdout, "Left out the folder "+beside) || !strings.Contains(got.Stdout, "Left out "+named+"/.env") {
		t.Errorf("got %+v", got)
	}
	b, err := bundles.Open(bundle)
	check(t, err)
	files, err := b.Files("")
	check(t, err)
	var jars []byte
	for _, path := range b.Jars() {
		jars = append(jars, files[path].Data...)
	}
	for name, want := range map[string]bool{"notes.txt": false, ".env": false, "public.txt": true} {
		if bytes.Contains(jars, []byte(name)) != want {
			t.Errorf("is %s packed? Want %v", name, want)
		}
	}
	if info, _ := os.Stat(bundle); info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
}

// TestPackKeepsSignatures has a signed jar whose manifest names another: the manifest must stay as it was signed.
func TestPackKeepsSignatures(t *testing.T) {
	const source = `public class Signed {
		public static void main(String[] args) { System.out.println(Signed.class.getSigners().length); }
	}`
	folder, program := t.TempDir(), filepath.Join(t.TempDir(), "app")
	writeJar(t, filepath.Join(folder, "lib.jar"), "Manifest-Version: 1.0\n", "Unused", 0)
	check(t, os.WriteFile(filepath.Join(folder, "manifest"), []byte("Class-Path: lib.jar\nMain-Class: Signed\n"), 0o600))
	tools := javatest.Home(t) + "/bin/"
	for _, args := range [][]string{
		{tools + "jar", "cfm", "app.jar", "manifest", "-C", javatest.CompileText(t, "Signed", source).ClassPath, "."},
		{tools + "keytool", "-genkeypair", "-keystore", "keys", "-storepass", "secret", "-keyalg", "EC", "-dname", "CN=test"},
		{tools + "jarsigner", "-keystore", "keys", "-storepass", "secret", "app.jar", "mykey"},
		bromoctl(t, "pack", "-o", program, "--omit-modules", "jdk.charsets,jdk.localedata", "--", "-jar", "app.jar"),
	} {
		if got := (javatest.Command{Args: args, Dir: folder}).Run(t); got.Status != 0 {
			t.Fatalf("%s: %+v", args[0], got)
		}
	}
	if got := runAlone(t, program); got != (javatest.Result{Stdout: "1\n"}) {
		t.Errorf("got %+v", got)
	}
}

// damage changes a byte in the middle of a file.
func damage(t *testing.T, path string) {
	data, err := os.ReadFile(path)
	check(t, err)
	data[len(data)/2]++
	check(t, os.WriteFile(path, data, 0o600))
}

func failsSaying(t *testing.T, message string, args []string) {
	t.Helper()
	if got := (javatest.Command{Args: args}).Run(t); got.Status != 1 || !strings.Contains(got.Stderr, message) {
		t.Errorf("%q: got %+v, want a failure that says %q", args[1:], got, message)
	}
}

func TestPackRefuses(t *testing.T) {
	app, folder := packedApp(t), t.TempDir()
	notJar := filepath.Join(t.TempDir(), "text.jar")
	check(t, os.WriteFile(notJar, []byte("text"), 0o600))
	for message, args := range map[string][]string{
		"absent.jar: no such file":          {"--", "-cp", "absent.jar", "Main"},
		"text.jar: zip: not a valid":        {"--", "-cp", notJar, "Main"},
		"Other is not on the class path":    {"--", "-cp", app, "Other"},
		"needs a program to run":            {"--", "-cp", app},
		"a bundle holds a class path":       {"--", "-m", "jdk.compiler"},
		`no module "java.sqll"`:             {"--add-modules", "java.sqll", "--", "-cp", app},
		"to pack it, add --include":         {"--", "-jar", app},
		"is not a locale":                   {"--locales", "german", "--", "-cp", app},
		"cannot omit java.xml: java.sql re": {"--omit-modules", "java.xml", "--add-modules", "java.sql", "--", "-cp", app},
	} {
		failsSaying(t, message, bromoctl(t, slices.Concat([]string{"pack", "-o", filepath.Join(folder, "app")}, args)...))
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("failures left %v", left)
	}
}

func TestPackForAnotherPlatform(t *testing.T) {
	folder, app := t.TempDir(), packedApp(t)
	classes := filepath.Join(filepath.Dir(app), "the classes")
	cpu := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	other, own, file := "linux/"+cpu, runtime.GOOS+"/"+runtime.GOARCH, filepath.Join(folder, "app.bundle")
	pack := func(flags ...string) javatest.Result {
		return javatest.Command{Args: slices.Concat(bromoctl(t, "pack", "--include", classes), flags, []string{"--", "-jar", app})}.Run(t)
	}
	// Packing runs no class of the JDK, so one that only says that it is for the other platform will do.
	jdk := filepath.Join(folder, "jdk")
	check(t, os.MkdirAll(filepath.Join(jdk, "lib"), 0o755))
	for _, part := range []string{"lib/modules", "legal"} {
		check(t, os.Symlink(filepath.Join(javatest.Home(t), part), filepath.Join(jdk, part)))
	}
	check(t, os.WriteFile(filepath.Join(jdk, "release"), []byte("JAVA_VERSION=25\nOS_NAME=Linux\nOS_ARCH="+cpu+"\n"), 0o644))

	if result := pack("--platform", other, "--jdk", jdk, "--bundle", file); result.Status != 0 {
		t.Fatal(result.Stderr)
	}
	bundle, err := bundles.Open(file)
	check(t, err)
	if _, err := bundle.Files(folder); err == nil || !strings.Contains(err.Error(), "made for "+other+", and this is "+own) {
		t.Errorf("using the bundle here: %v", err)
	}
	for want, flags := range map[string][]string{
		"no VM runs on plan9/amd64":  {"--platform", "plan9/amd64", "--bundle", file},
		"was built for Linux " + cpu: {"--platform", own, "--jdk", jdk, "--bundle", file},
		"is no program for " + other: {"--platform", other, "--jdk", jdk, "-o", filepath.Join(folder, "app")},
	} {
		if result := pack(flags...); result.Status == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%v: status %d, %s", flags, result.Status, result.Stderr)
		}
	}
}
