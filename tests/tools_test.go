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

// The programs in the folder tools are agents, or tools that start a VM and look into it. HotSpot is the oracle.

func toolClasses(t *testing.T, name string) string {
	t.Helper()
	if javatest.Feature(t) < 25 {
		t.Skip("the programs need JDK 25")
	}
	return javatest.Compile(t, filepath.Join("tools", name+".java"))[0].ClassPath
}

// folderWithAgent has an agent.jar that holds only a manifest.
func folderWithAgent(t *testing.T, manifest ...string) string {
	t.Helper()
	var packed bytes.Buffer
	jar, folder := zip.NewWriter(&packed), t.TempDir()
	entry, err := jar.Create("META-INF/MANIFEST.MF")
	check(t, err)
	_, err = entry.Write([]byte(strings.Join(manifest, "\n") + "\n"))
	check(t, err)
	check(t, jar.Close())
	check(t, os.WriteFile(filepath.Join(folder, "agent.jar"), packed.Bytes(), 0o600))
	return folder
}

// likeHotSpot runs a command that is made from HotSpot's, and then from Bromo's with each set of options.
func likeHotSpot(t *testing.T, command func(vm []string) javatest.Command, sets ...string) {
	t.Helper()
	want := command([]string{javatest.Tool(t, "java")}).Run(t)
	if want.Status != 0 || want.Stdout == "" {
		t.Fatalf("on HotSpot: %+v", want)
	}
	for _, options := range sets {
		if got := command(bromo(t, strings.Fields(options)...)).Run(t); got.Status != 0 || got.Stdout != want.Stdout {
			t.Errorf("with %q: status %d\n%s\n%s\nwant:\n%s", options, got.Status, got.Stdout, got.Stderr, want.Stdout)
		}
	}
}

func TestRedefinition(t *testing.T) {
	t.Parallel()
	classes := toolClasses(t, "Redefining")
	likeHotSpot(t, func(vm []string) javatest.Command {
		return javatest.Command{Args: append(vm, "-javaagent:agent.jar=a=b", "-cp", classes, "Redefining"), Dir: folderWithAgent(t,
			"Premain-Class: Redefining", "Can-Redefine-Classes: true", "Can-Retransform-Classes: true", "Can-Set-Native-Method-Prefix: true")}
	}, "", "-XX:CompileThreshold=50 -Xbatch -XX:+VerifyIR", "-Xint -XX:GCStress=5000 -XX:+VerifyHeap")
}

func TestRedefinitionThatAddsAndDeletesMethods(t *testing.T) {
	t.Parallel()
	classes := toolClasses(t, "Reshaping")
	likeHotSpot(t, func(vm []string) javatest.Command {
		return javatest.Command{Args: append(vm, "-XX:+AllowRedefinitionToAddDeleteMethods", "-javaagent:agent.jar", "-cp", classes, "Reshaping"),
			Dir: folderWithAgent(t, "Premain-Class: Reshaping", "Can-Redefine-Classes: true")}
	}, "-XX:CompileThreshold=50 -Xbatch -XX:+VerifyIR")
}

func TestAgentsThatCannotStart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ options, manifest, want string }{
		{"-javaagent:absent.jar", "", "Error opening zip file or JAR manifest missing : absent.jar"},
		{"-javaagent:agent.jar", "Agent-Class: A", "Failed to find Premain-Class manifest attribute in agent.jar"},
		{"-javaagent:agent.jar", "Premain-Class: Absent", "ClassNotFoundException: Absent"},
		{"-javaagent:agent.jar -XX:+Sandbox", "Premain-Class: A", "needs a sandbox that may be unsafe"},
		{"-agentlib:hprof", "", "loads no native agent"},
	} {
		got := javatest.Command{Args: bromo(t, append(strings.Fields(c.options), "-version")...), Dir: folderWithAgent(t, c.manifest)}.Run(t)
		if got.Status != 1 || !strings.Contains(got.Stderr, c.want) {
			t.Errorf("%s: got %+v, want %q", c.options, got, c.want)
		}
	}
}

// The tool runs on the same kind of VM as its target, so both ends of the protocol are tried.
func TestAttach(t *testing.T) {
	t.Parallel()
	classes := toolClasses(t, "Attaching")
	tool := []string{"--add-exports=jdk.attach/sun.tools.attach=ALL-UNNAMED", "--add-exports=jdk.internal.jvmstat/sun.jvmstat.monitor=ALL-UNNAMED",
		"-Dsun.tools.attach.attachTimeout=60000", "-cp", classes, "Attaching"}
	target := []string{"-Djava.rmi.server.hostname=127.0.0.1", "-cp", classes, "Attaching$Target", "word"}
	likeHotSpot(t, func(vm []string) javatest.Command {
		return javatest.Command{Args: slices.Concat(vm, tool, vm, target), Dir: folderWithAgent(t, "Agent-Class: Attaching", "Can-Retransform-Classes: true")}
	}, "")
}

func TestDebugger(t *testing.T) {
	t.Parallel()
	classes := toolClasses(t, "Debugging")
	debugger := []string{javatest.Tool(t, "java"), "-XX:TieredStopAtLevel=1", "-cp", classes, "Debugging"}
	target := []string{"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0", "-cp", classes, "Debugging$Target"}
	likeHotSpot(t, func(vm []string) javatest.Command { return javatest.Command{Args: slices.Concat(debugger, vm, target)} },
		"-Xbatch -XX:+VerifyIR", "-Xint -XX:GCStress=5000")
}

func TestFlightRecorder(t *testing.T) {
	t.Parallel()
	classes := toolClasses(t, "Recording")
	likeHotSpot(t, func(vm []string) javatest.Command {
		return javatest.Command{Args: append(vm, "-cp", classes, "Recording"), Dir: t.TempDir()}
	}, "")
}
