package flow_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/testkit/classtest"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestNullMessagesAreHotSpots(t *testing.T) {
	source, err := os.ReadFile("testdata/Nulls.java")
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range []string{"", "// javac: -g\n"} {
		program := javatest.CompileText(t, "Nulls", header+string(source))
		data, err := os.ReadFile(filepath.Join(program.ClassPath, "Nulls.class"))
		if err != nil {
			t.Fatal(err)
		}
		byName := map[string]flow.Method{}
		for name, m := range methods(classtest.Parse(t, data)) {
			byName[name] = m
		}
		result := javatest.Command{Args: []string{
			javatest.Tool(t, "java"), "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", program.ClassPath, "Nulls",
		}}.Run(t)
		lines := strings.Split(strings.TrimSpace(result.Stdout), "\n")
		if len(lines) != strings.Count(string(source), "void fail") {
			t.Fatalf("HotSpot gave %+v", result)
		}
		for _, line := range lines {
			parts := strings.SplitN(line, " ", 3)
			bci, _ := strconv.Atoi(parts[1])
			got, ok := flow.NullMessage(byName[parts[0]], bci)
			if !ok {
				got = "null"
			}
			if got != parts[2] {
				t.Errorf("%s%s:\n got %s\nwant %s", header, parts[0], got, parts[2])
			}
		}
	}
}

// tangle returns code that runs through scattered blocks to one that locks null.
// Each block has a null on the stack, and branches that are never taken.
func tangle(random *rand.Rand) string {
	blocks := make([]string, 2+random.IntN(4))
	for i := range blocks {
		blocks[i] = fmt.Sprintf("b%d: ", i)
		for range random.IntN(3) {
			other := random.IntN(len(blocks))
			blocks[i] += []string{
				"pop aload_0 ", "pop aload_1 ", "pop getstatic F=T.f:Ljava/lang/Object; ", "aconst_null astore_0 ", "nop ",
				fmt.Sprintf("iconst_1 ifeq >b%d ", other),
				fmt.Sprintf("iconst_1 lookupswitch pad >>n%d ####1 ####0 >>b%d n%[1]d: ", random.Int(), other),
			}[random.IntN(7)]
		}
		if i+1 < len(blocks) {
			blocks[i] += fmt.Sprintf("goto >b%d ", i+1)
		} else {
			blocks[i] += "monitorenter aload_1 goto >b0 "
		}
	}
	random.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	return "aload_0 goto >b0 " + strings.Join(blocks, "")
}

func TestNullMessagesInTangledCode(t *testing.T) {
	random, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	var sources, messages []string
	for i := range 1000 {
		source := tangle(random)
		data := classgen.New(classfile.Java5, "T").Field(classfile.Static, "f:Ljava/lang/Object;").
			Method(classfile.Public|classfile.Static, "m:(Ljava/lang/Object;Ljava/lang/Object;)V", 2, 2, source).Bytes()
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%04d", i)), data, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, m := range methods(classtest.Parse(t, data)) {
			message, _ := flow.NullMessage(m, find(m, bytecode.Monitorenter))
			sources, messages = append(sources, source), append(messages, message)
		}
	}
	program := javatest.Compile(t, "testdata/Throw.java")[0]
	result := javatest.Command{Args: []string{javatest.Tool(t, "java"), "-cp", program.ClassPath, program.Name, folder}}.Run(t)
	lines := strings.Split(strings.TrimSpace(result.Stdout), "\n")
	if len(lines) != len(messages) {
		t.Fatal(result.Stderr)
	}
	for i, want := range lines {
		if messages[i] != want {
			t.Errorf("%s\n got %s\nwant %s", sources[i], messages[i], want)
		}
	}
}
