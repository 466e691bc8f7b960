package tests

import (
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const surroundingsSource = `
import java.nio.file.*;

public class Surroundings {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "wait" -> {
                Files.createFile(Path.of("ready"));
                while (!Files.exists(Path.of("finish"))) Thread.sleep(10);
                System.err.println("ran on");
            }
            case "default" -> {
                var signal = new sun.misc.Signal("USR1");
                sun.misc.Signal.handle(signal, sun.misc.Signal.handle(signal, s -> {}));
                new ProcessBuilder("sh", "-c", "kill -USR1 $PPID").start();
                Thread.sleep(60_000);
            }
            case "console" -> System.out.println("console " + (System.console() == null || System.console().writer() != null));
        }
    }
}`

// Each script gets the VM's command line as its arguments.
func TestTheProcessAndItsSurroundings(t *testing.T) {
	const ready = `until [ -e ready ]; do sleep 0.01; done; `
	classes := javatest.CompileText(t, "Surroundings", surroundingsSource).ClassPath
	for name, c := range map[string]struct{ script, want string }{
		"an unhandled signal":           {`"$@" wait & ` + ready + `kill -ALRM $!; wait $!; echo status $?`, "status 142"},
		"a handler that was taken back": {`"$@" default; echo status $?`, "status 138"},
		"a dump without a reader":       {`mkfifo out; true <out & "$@" wait >out & ` + ready + `kill -QUIT $!; sleep 0.3; touch finish; wait`, "ran on"},
		"the console":                   {`"$@" console`, "console true"},
	} {
		t.Run(name, func(t *testing.T) {
			args := append([]string{"sh", "-c", c.script, "sh"}, bromo(t, "-cp", classes, "Surroundings")...)
			if got := (javatest.Command{Args: args}).Run(t); !strings.Contains(got.Stdout+got.Stderr, c.want) {
				t.Errorf("got %+v, want %q", got, c.want)
			}
		})
	}
}
