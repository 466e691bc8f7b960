package verify_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/testkit/classtest"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

var (
	mutants = flag.Int("mutants", 100_000, "how many mutated classes to check; HotSpot checks a tenth as many")
	seed    = flag.Uint64("seed", 1, "the mutations' seed")
)

// originals returns small valid classes that any loader can define: some of the
// JDK's, those again as version 49, and the hand-written cases.
func originals(t *testing.T, jdk classtest.JDK, boot *world) [][]byte {
	var list [][]byte
	add := func(data []byte) {
		if _, err := link(boot, data); err == nil {
			list = append(list, data)
		}
	}
	for file := range jdk.Classes(t) {
		data := file.Pool.Data()
		if strings.HasPrefix(file.Name(), "java") || len(data) < 800 || len(data) > 4000 ||
			file.Pool.ClassName(file.Super) != classgen.Object || len(file.Interfaces) > 0 {
			continue
		}
		add(data)
		add(slices.Concat(data[:6], classgen.U2(classfile.Java5), data[8:]))
	}
	for _, c := range cases() {
		for _, version := range c.versions() {
			add(c.build(version))
		}
	}
	return list
}

func TestMutatedClasses(t *testing.T) {
	jdk := classtest.OpenJDK(t)
	boot := newWorld(nil, jdk.Find)
	list, random := originals(t, jdk, boot), rand.New(rand.NewPCG(*seed, 0))
	var sample [][]byte
	outcomes := map[string]int{}
	for i := range *mutants {
		data := classtest.Mutate(t, random, list[random.IntN(len(list))])
		_, err := link(boot, data)
		outcomes[outcome(err)]++
		if strings.HasPrefix(outcome(err), "unexpected") {
			t.Errorf("mutant %d verifies, but cannot be analyzed: %v", i, err)
		}
		if i%10 == 0 {
			sample = append(sample, data)
		}
	}
	t.Log(outcomes)
	if outcomes["linked"] == 0 || outcomes["VerifyError"] == 0 || outcomes["ClassFormatError"] == 0 {
		t.Errorf("the mutations miss an outcome: %v", outcomes)
	}

	for i, want := range linkOnHotSpot(t, sample) {
		env, err := link(boot, sample[i])
		if strings.HasSuffix(want, "Illegal return from subroutine") {
			continue // HotSpot refuses a subroutine that is called at different depths, though that is safe
		}
		if kind, _, _ := strings.Cut(want, " "); !agree(outcome(err), kind) {
			t.Errorf("mutant %d, version %d: got %v, but HotSpot says %s", 10*i, sample[i][7], err, want)
		}
		if words := strings.Fields(want); words[0] == linked && env != nil {
			for _, name := range env.loaded {
				if !slices.Contains(words[1:], name) {
					t.Errorf("mutant %d, version %d: loaded %s, but HotSpot only %v", 10*i, sample[i][7], name, words[1:])
				}
			}
		}
	}
}

// agree reports whether both accept or both refuse a class, unless either
// stopped at something outside it, such as a missing class.
func agree(got, want string) bool {
	verdicts := []string{"linked", "VerifyError", "ClassFormatError", "UnsupportedClassVersionError"}
	return !slices.Contains(verdicts, got) || !slices.Contains(verdicts, want) || (got == "linked") == (want == "linked")
}

// linkOnHotSpot returns for each class file "linked" and the classes that were
// loaded, or an error's simple name and message.
func linkOnHotSpot(t *testing.T, files [][]byte) []string {
	var input []byte
	for _, data := range files {
		input = append(binary.BigEndian.AppendUint32(input, uint32(len(data))), data...)
	}
	program := javatest.Compile(t, "testdata/Link.java")[0]
	java := exec.CommandContext(t.Context(), javatest.Tool(t, "java"), "-XX:TieredStopAtLevel=1", "-cp", program.ClassPath, program.Name)
	java.Stdin = bytes.NewReader(append(input, 0xff, 0xff, 0xff, 0xff))
	output, err := java.CombinedOutput()
	lines := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if err != nil || len(lines) != len(files) {
		t.Fatalf("HotSpot gave %d lines for %d classes: %v\n%s", len(lines), len(files), err, output[max(len(output)-2000, 0):])
	}
	return lines
}
