package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const forkSource = `
public class Fork {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("java.vm.name") + " " + System.getProperty("site"));
        if (args.length == 0) {
            System.setProperties(null);
            new ProcessBuilder("sh", "-c", "\"$0\"/bin/java -cp \"$1\" Fork again",
                System.getProperty("java.home"), System.getProperty("java.class.path")).inheritIO().start().waitFor();
        }
    }
}`

func expectOutput(t *testing.T, command javatest.Command, want string) {
	t.Helper()
	if got := command.Run(t); got.Status != 0 || !strings.Contains(got.Stdout+got.Stderr, want) {
		t.Errorf("%q: got %+v, want %q", command.Args, got, want)
	}
}

func TestForksOfJavaHomeAreBromo(t *testing.T) {
	const twice = "Bromo 64-Bit VM null\nBromo 64-Bit VM null\n"
	args := bromo(t, "-cp", javatest.CompileText(t, "Fork", forkSource).ClassPath, "Fork")
	expectOutput(t, javatest.Command{Args: args, Env: []string{"XDG_STATE_HOME=" + t.TempDir()}}, twice)
	expectOutput(t, javatest.Command{Args: args, Env: []string{"XDG_STATE_HOME=/dev/null", "TMPDIR=" + t.TempDir()}}, twice)
}

func TestHomeOfLinks(t *testing.T) {
	folder := t.TempDir()
	home, otherJDK := filepath.Join(folder, "my home"), []string{"JAVA_HOME=" + folder}
	expectOutput(t, javatest.Command{Args: bromoctl(t, "home", home)}, home)
	if got := (javatest.Command{Args: bromoctl(t, "home", home)}).Run(t); got.Status == 0 || !strings.Contains(got.Stderr, "not an empty folder") {
		t.Errorf("a second time: %+v", got)
	}
	check(t, os.WriteFile(filepath.Join(folder, "Fork.java"), []byte(forkSource), 0o644))
	check(t, os.Symlink("my home/bin/javac", filepath.Join(folder, "compile")))
	run := func(want string, args ...string) {
		t.Helper()
		expectOutput(t, javatest.Command{Args: args, Dir: folder, Env: otherJDK}, want)
	}
	run("Bromo 64-Bit VM", "./compile", "-J-showversion", "Fork.java")
	run("", home+"/bin/jar", "-cfe", "fork.jar", "Fork", "Fork.class")
	run("Bromo 64-Bit VM a\nBromo 64-Bit VM null\n", home+"/bin/java", "-Dsite=a", "-jar", "fork.jar")
	run("java.home = "+home+"\n", home+"/bin/java", "-XshowSettings:properties", "-version")
	run("Bromo 64-Bit VM", home+"/bin/keytool", "-J-showversion", "-help")
}

func TestLauncherInsideARuntime(t *testing.T) {
	folder := t.TempDir()
	expectOutput(t, javatest.Command{Dir: folder, Args: []string{javatest.Tool(t, "jlink"), "-J-XX:TieredStopAtLevel=1",
		"--add-modules", "java.base", "--add-options=-Dsite=baked", "--output", "runtime"}}, "")
	expectOutput(t, javatest.Command{Dir: folder, Args: []string{"cp", bromo(t)[0], "runtime/bin/java"}}, "")
	args := []string{"runtime/bin/java", "-Xshare:off", "-Dsite=given", "-cp", javatest.CompileText(t, "Fork", forkSource).ClassPath, "Fork"}
	expectOutput(t, javatest.Command{Dir: folder, Args: args, Env: []string{"XDG_CACHE_HOME=/dev/null"}}, "Bromo 64-Bit VM given\nBromo 64-Bit VM baked\n")
}
