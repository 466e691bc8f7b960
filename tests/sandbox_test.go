package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestSandboxFlags(t *testing.T) {
	classes, folder := javatest.Compile(t, "../testdata/Confined.java")[0].ClassPath, t.TempDir()
	run := func(options string, args ...string) javatest.Result {
		words := append(strings.Fields(options), "-cp", classes, "Confined")
		return javatest.Command{Args: bromo(t, append(words, args...)...), Env: []string{"SECRET=secret"}}.Run(t)
	}
	attempts := []string{"read nio", "/in/file", "ask variable", "SECRET", "listen socket", "", "write nio", "/in/file"}
	for options, want := range map[string]javatest.Result{
		"-XX:SandboxRead=" + folder + "=/in": {Stdout: "granted\nnull\nBindException\nAccessDeniedException\n",
			Stderr: "Bromo sandbox: denied: listen \"127.0.0.1:0\"\nBromo sandbox: denied: write \"/in/file\"\n"},
		"-XX:SandboxWrite=" + folder + "=/in -XX:SandboxAllow=environment -XX:SandboxListen=127.0.0.1:*": {Stdout: "granted\nsecret\ndone\ndone\n"},
	} {
		check(t, os.WriteFile(filepath.Join(folder, "file"), []byte("granted"), 0o600))
		if got := run(options, attempts...); got != want {
			t.Errorf("%s: got %+v", options, got)
		}
	}
	if got := run("-XX:SandboxQuota=threads=3", "endless threads", ""); got.Status != 1 || !strings.Contains(got.Stderr, "quota of threads, 3,") {
		t.Errorf("got %+v", got)
	}
	for option, complaint := range map[string]string{
		"Read=" + folder + "/absent": "no such file", "Connect=example": "numeric address", "Allow=all": "the rights are", "Quota=time=1": "such as 30s",
	} {
		failsSaying(t, complaint, bromo(t, "-XX:Sandbox"+option, "-version"))
	}
}

func TestPackKeepsTheSandbox(t *testing.T) {
	program := filepath.Join(t.TempDir(), "app")
	classes := javatest.Compile(t, "../testdata/Confined.java")[0].ClassPath
	if got := (javatest.Command{Args: bromoctl(t, "pack", "-o", program, "--", "-XX:+Sandbox", "-cp", classes, "Confined")}).Run(t); got.Status != 0 {
		t.Fatalf("got %+v", got)
	}
	if got := runAlone(t, program, "write nio", "/tmp/file", "break unsafe", "", "listen socket", ""); got.Stdout != "done\nClassNotFoundException\nBindException\n" {
		t.Errorf("got %+v", got)
	}
}
