package flow_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/classfile/classtest"
	"github.com/bromovm/bromo/internal/flow"
	"github.com/bromovm/bromo/internal/javatest"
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
