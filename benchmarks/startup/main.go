//go:build linux

// Command startup times short programs, as whole processes, on Bromo and on HotSpot in turn. It also times a VM that
// starts from a snapshot inside a Go process.
//
//	make build && go -C benchmarks run ./startup
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/bromovm/bromo/benchmarks/internal/program"
	"github.com/bromovm/bromo/internal/jdk/javahome"
)

const sources = "startup/testdata/"

func main() {
	bromo := flag.String("bromo", "../bin/bromo", "the command to measure, with bromoctl beside it")
	runs := flag.Uint("runs", 41, "runs of each command")
	flag.Parse()
	if err := measure(*bromo, max(int(*runs), 1)); err != nil {
		log.Fatal(err)
	}
}

func run(command ...string) error {
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%q: %w\n%s", command, err, output)
	}
	return nil
}

type contender struct {
	name    string
	command []string
}

// compare prints ratios to the first contender, and returns its time.
func compare(title string, runs int, args []string, contenders ...contender) (time.Duration, error) {
	var commands [][]string
	for _, c := range contenders {
		commands = append(commands, slices.Concat(c.command, args))
	}
	figures, err := program.Race(runs, commands...)
	if err != nil {
		return 0, err
	}
	fmt.Println(title)
	for i, f := range figures {
		fmt.Printf("  %-20s %7.1f ms  %5.2fx  %4d MiB\n", contenders[i].name, f.Time.Seconds()*1000, f.Time.Seconds()/figures[0].Time.Seconds(), f.Resident>>20)
	}
	return figures[0].Time, nil
}

func measure(bromo string, runs int) error {
	home, err := javahome.Search()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "bromo-startup")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	java := filepath.Join(home, "bin", "java")
	if err := os.Setenv("JAVA_HOME", home); err != nil {
		return err
	}
	if err := run(java+"c", "-d", folder, sources+"Hello.java", sources+"Stock.java"); err != nil {
		return err
	}
	vms := []contender{{"java", []string{java}}, {"bromo", []string{bromo, "-XX:+RequireBootSnapshot"}},
		{"java -Xshare:off", []string{java, "-Xshare:off"}}, {"bromo -Xshare:off", []string{bromo, "-Xshare:off"}}}
	hello, err := compare("Hello world", runs, []string{"-cp", folder, "Hello"}, vms...)
	if err != nil {
		return err
	}
	if _, err := compare("A record, streams and String.format", runs, []string{"-cp", folder, "Stock"}, vms...); err != nil {
		return err
	}
	if err := measureJavac(java, bromo, folder, runs); err != nil {
		return err
	}
	return measureInProcess(hello)
}

// measureJavac trains both VMs on the same files, and times them on another.
func measureJavac(java, bromo, folder string, runs int) error {
	cache, snapshot := filepath.Join(folder, "javac.aot"), filepath.Join(folder, "javac.snapshot")
	javac := []string{"-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", folder}
	training := append(slices.Clip(javac), sources+"Hello.java", sources+"Stock.java")
	if err := run(append([]string{java, "-XX:AOTCacheOutput=" + cache}, training...)...); err != nil {
		return err
	}
	if err := run(append([]string{bromo + "ctl", "snapshot", "-o", snapshot, "--runs", "50", "--"}, training...)...); err != nil {
		return err
	}
	_, err := compare("javac on a small file", runs, append(javac, sources+"Unseen.java"),
		contender{"java -XX:AOTCache", []string{java, "-XX:AOTMode=on", "-XX:AOTCache=" + cache}},
		contender{"bromo -XX:Snapshot", []string{bromo, "-XX:Snapshot=" + snapshot}},
		contender{"java", []string{java}}, contender{"bromo", []string{bromo}})
	return err
}
