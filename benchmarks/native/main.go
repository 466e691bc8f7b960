// Command native compares calls of C, and three libraries that rest on them, on Bromo and on HotSpot. It needs a C compiler.
//
//	make build && go -C benchmarks run ./native
package main

import (
	"bytes"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

var (
	//go:embed Native.java
	source []byte
	//go:embed testdata/calls.c
	calls []byte
)

func main() {
	bromo := flag.String("vm", "../bin/bromo", "the bromo command, with bromoctl beside it")
	only := flag.String("only", "", "a part of the names of the rows to measure")
	flag.Parse()
	if err := run(*bromo, *only); err != nil {
		log.Fatal(err)
	}
}

func run(bromo, only string) error {
	resolve := exec.Command(bromo+"ctl", "classpath", "org.xerial:sqlite-jdbc:3.54.1.0", "com.github.luben:zstd-jni:1.6.0-1", "org.rocksdb:rocksdbjni:11.8.1")
	resolve.Stderr = os.Stderr
	jars, err := resolve.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", resolve, err)
	}
	folder, err := os.MkdirTemp("", "bromo-native-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	return program.WithLibraries("Native", source, filepath.SplitList(strings.TrimSpace(string(jars))), func(p program.Program) error {
		headers := filepath.Join(filepath.Dir(p.HotSpot), "..", "include")
		compile := exec.Command("cc", "-O2", "-shared", "-fPIC", "-pthread", "-I", headers, "-I", headers+"/linux", "-o", folder+"/libcalls.so", "-x", "c", "-")
		compile.Stdin, compile.Stderr = bytes.NewReader(calls), os.Stderr
		if err := compile.Run(); err != nil {
			return fmt.Errorf("%s: %w", compile, err)
		}
		with := func(vm string) []string {
			return []string{vm, "--enable-native-access=ALL-UNNAMED", "-Dfolder=" + folder, "-Donly=" + only}
		}
		return p.Compare("ns", program.Column{Title: "Bromo", VM: with(bromo)}, program.Column{Title: "HotSpot", VM: with(p.HotSpot)})
	})
}
