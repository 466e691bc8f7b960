package tests

import (
	"cmp"
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/tests/hierarchy"
)

var hierarchiesFlag = flag.Int("hierarchies", 200, "how many random class hierarchies to run")

// isHotSpotsDeparture knows one case. A private or static method overrides nothing, so selection goes on to the
// interfaces' defaults (JVMS 5.4.6). HotSpot can stop there, with an AbstractMethodError.
func isHotSpotsDeparture(bromo, hotSpot string) bool {
	call, isStopped := strings.CutSuffix(hotSpot, ",hidden AbstractMethodError\n")
	outcome, isSameCall := strings.CutPrefix(bromo, call+",hidden ")
	return isStopped && isSameCall && (strings.Contains(outcome, "/I") || outcome == "IncompatibleClassChangeError\n")
}

func TestRandomHierarchies(t *testing.T) {
	var data []byte
	for seed := *seedFlag; seed < *seedFlag+uint64(*hierarchiesFlag); seed++ {
		classes := hierarchy.Generate(seed)
		data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(data, seed), uint32(len(classes)))
		for _, c := range classes {
			data = appendClass(data, c.Name, c.Bytes)
		}
	}
	file := filepath.Join(cmp.Or(*keepFlag, t.TempDir()), "hierarchies")
	if err := os.WriteFile(file, data, 0o644); err != nil {
		t.Fatal(err)
	}
	outcomes := func(vm ...string) []string {
		// Reflection's other way would make a class for each call.
		args := []string{"-Djdk.reflect.useNativeAccessorOnly=true", "-cp", javatest.Compile(t, "hierarchy/testdata/Hierarchies.java")[0].ClassPath, "Hierarchies", file}
		result := javatest.Command{Args: slices.Concat(vm, args)}.Run(t)
		if result.Status != 0 || result.Stdout == "" {
			t.Fatalf("%s: status %d\n%s", vm, result.Status, result.Stderr)
		}
		return slices.Collect(strings.Lines(result.Stdout))
	}
	want := outcomes(javatest.Tool(t, "java"))
	for _, options := range []string{"", "-Xbatch -XX:+VerifyIR -XX:CompileThreshold=2 -XX:CompileCommand=compileonly,*th.*"} {
		got, failures, departures := outcomes(bromo(t, strings.Fields(options)...)...), 0, 0
		if len(got) != len(want) {
			t.Fatalf("%d calls, want %d", len(got), len(want))
		}
		for i := 0; i < len(want) && failures < mostFailures; i++ {
			switch {
			case got[i] == want[i]:
			case isHotSpotsDeparture(got[i], want[i]):
				departures++
			default:
				failures++
				t.Errorf("with %q: got %q, want %q", options, got[i], want[i])
			}
		}
		t.Logf("with %q: %d calls, in %d of which HotSpot departs from the specification", options, len(got), departures)
	}
}
