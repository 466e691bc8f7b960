package tests

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const surroundingsSource = `
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.*;
import java.util.*;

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
            case "full" -> {
                Pipe pipe = Pipe.open();
                var writer = new Thread(new java.util.concurrent.FutureTask<>(() -> {
                    Thread.sleep(200);
                    return pipe.sink().write(ByteBuffer.allocate(1));
                }));
                var held = new ArrayList<InputStream>();
                try {
                    while (true) held.add(new FileInputStream("/dev/null"));
                } catch (FileNotFoundException full) {
                    writer.start();
                }
                System.out.println("read " + pipe.source().read(ByteBuffer.allocate(1)) + " " + held.isEmpty());
            }
            case "pin" -> {
                Runtime.getRuntime().availableProcessors();
                new ProcessBuilder("sh", "-c", "taskset -acp $(taskset -cp $$ | grep -o '[0-9]*$') $PPID").start().waitFor();
                System.out.println("processors " + Runtime.getRuntime().availableProcessors());
            }
            case "write" -> {
                for (int i = 0; i < 100; i++) new FileOutputStream(FileDescriptor.out).write(new byte[1 << 16]);
                String calls = Files.readAllLines(Path.of("/proc/self/io")).get(3).replaceAll("\\D", "");
                System.err.println("few calls " + (Integer.parseInt(calls) < 800));
            }
            case "look" -> System.out.println(Files.size(Files.writeString(Path.of("f"), "abc")) + " " + new File("f").length()
                + " " + java.net.NetworkInterface.getByName("lo").isLoopback());
            case "here" -> System.out.println("in " + new File(System.getProperty("user.dir")).getName());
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
		"no descriptor left":            {`ulimit -n 64; "$@" full`, "read 1 false"},
		"fewer processors":              {`"$@" pin`, "processors 1"},
		"large writes":                  {`"$@" write | cat >/dev/null`, "few calls true"},
		"a folder that may not be searched": {`mkdir shut; cd shut; chmod 0 .; [ $(id -u) = 0 ] && ` +
			`set -- setpriv --bounding-set=-dac_override,-dac_read_search "$@"; "$@" here; chmod 700 "$PWD"`, "in shut"},
		"the console": {`"$@" console`, "console true"},
	} {
		t.Run(name, func(t *testing.T) {
			args := append([]string{"sh", "-c", c.script, "sh"}, bromo(t, "-cp", classes, "Surroundings")...)
			if got := (javatest.Command{Args: args}).Run(t); !strings.Contains(got.Stdout+got.Stderr, c.want) {
				t.Errorf("got %+v, want %q", got, c.want)
			}
		})
	}
}

// The test's own executable installs a filter that refuses one system call, and becomes the VM.
func TestRefusedSystemCalls(t *testing.T) {
	if number, err := strconv.Atoi(os.Getenv("REFUSED")); err == nil {
		t.Fatal(execWithout(uint32(number), flag.Args()))
	}
	classes := javatest.CompileText(t, "Surroundings", surroundingsSource).ClassPath
	self, err := os.Executable()
	check(t, err)
	for _, number := range []int{unix.SYS_MEMFD_CREATE, unix.SYS_STATX} {
		args := append([]string{self, "-test.run=TestRefusedSystemCalls", "--"}, bromo(t, required, "-cp", classes, "Surroundings", "look")...)
		env := []string{fmt.Sprint("REFUSED=", number), "XDG_CACHE_HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
		expectOutput(t, javatest.Command{Args: args, Env: env}, "3 3 true")
	}
}

func execWithout(call uint32, command []string) error {
	runtime.LockOSThread() // a filter belongs to a thread
	steps := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, Jf: 1, K: call},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(steps)), Filter: &steps[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return unix.Exec(command[0], command, os.Environ())
}
