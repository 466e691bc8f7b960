package tests

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/tests/fuzz"
)

var (
	seedFlag     = flag.Uint64("seed", 0, "the first random program")
	programsFlag = flag.Int("programs", 1500, "how many random programs to run")
	optionsFlag  = flag.String("options", "", "the compiler's options; by default the batches take turns among several sets")
	keepFlag     = flag.String("keep", "", "a folder in which to leave the last batch, and its first program's classes")
)

const (
	largestBatch = 1000
	mostFailures = 10
)

// optionSets get methods compiled at different stages of their profiles.
func optionSets() []string {
	const early, late = "-Xbatch -XX:+VerifyIR -XX:CompileThreshold=2", "-Xbatch -XX:+VerifyIR -XX:CompileThreshold=24"
	const final = " -XX:DisablePass=survey" // code that awaits no later stage gets all the passes
	return []string{
		late + final,
		early,
		late + final + " -XX:DeoptimizeAtRandom=50",
		"-XX:+VerifyIR -Xcomp" + final,
		"-Xbatch -XX:+VerifyIR -XX:CompileThreshold=1 -XX:DeoptimizeAtRandom=20", // enters loops on the stack most often
		late + final + " -XX:CompileCommand=dontinline,*.m* -XX:GCStress=500",
		"-XX:+VerifyIR -XX:CompileThreshold=10 -XX:+UseBaselineCPU",
		early + " -XX:SampleInterval=7", // soon enough for code to survey itself and to guess
		early + " -XX:SampleInterval=13 -XX:GCStress=500 -XX:CompileCommand=dontinline,*.m1*",
	}
}

func TestRandomPrograms(t *testing.T) {
	f, sets := newFuzzer(t), optionSets()
	if *optionsFlag != "" {
		sets = []string{*optionsFlag}
	}
	size := min(largestBatch, (*programsFlag+len(sets)-1)/len(sets))
	for turn := 0; turn*size < *programsFlag && f.failures < mostFailures; turn++ {
		f.compare(bromo(t, "-Xint"), sets[turn%len(sets)], *seedFlag+uint64(turn*size), min(size, *programsFlag-turn*size))
	}
	t.Logf("%d programs agree", f.agreed)
}

// The code in an application's snapshot is compiled before its classes are initialized, from the profiles of another run.
func TestRandomFromCache(t *testing.T) {
	const fewest = 100 // that have enough classes for a snapshot
	f, count := newFuzzer(t), uint64(*programsFlag/5/fewest+1)*fewest
	for first, end := *seedFlag, *seedFlag+count; first < end && f.failures < mostFailures; first += largestBatch {
		f.compareCached(first, min(first+largestBatch, end))
	}
	t.Logf("%d programs agree", f.agreed)
}

func (f *fuzzer) compareCached(first, end uint64) {
	var content bytes.Buffer
	jar := zip.NewWriter(&content)
	check(f.T, jar.AddFS(os.DirFS(f.classPath)))
	for seed := first; seed < end; seed++ {
		for _, c := range fuzz.Numbered(seed) {
			entry, err := jar.CreateHeader(&zip.FileHeader{Name: c.Name + ".class"})
			check(f.T, err)
			_, err = entry.Write(c.Bytes)
			check(f.T, err)
		}
	}
	check(f.T, jar.Close())
	cache := filepath.Join(f.folder, "cache")
	defer os.RemoveAll(filepath.Join(snapshotsIn(cache), "applications"))
	args := []string{"-cp", f.save("programs.jar", content.Bytes()), "Fuzz$FromJar", fmt.Sprint(fuzz.Rounds), fmt.Sprint(first), fmt.Sprint(end)}
	run := func(args ...string) []string {
		got := javatest.Command{Args: bromo(f.T, args...), Env: []string{"XDG_CACHE_HOME=" + cache}}.Run(f)
		lines := slices.Collect(strings.Lines(got.Stdout))
		if got.Status != 0 || len(lines) != int(end-first) {
			f.Fatalf("%v fails on seed %d:\n%.2000s", args, first+uint64(len(lines)), got.Stderr)
		}
		return lines
	}
	want := run(append([]string{"-Xint", "-XX:-UseApplicationCache"}, args...)...)
	run(append(args, "to learn from")...)
	awaitBuilders(f.T, cache)
	if built, _ := filepath.Glob(filepath.Join(snapshotsIn(cache), "applications", "*.snapshot")); len(built) != 1 {
		f.Fatalf("the cache holds %v", built)
	}
	for i, got := range run(args...) {
		if got == want[i] {
			f.agreed++
		} else {
			f.failures++
			f.Errorf("from the cache: got %q, want %q", got, want[i])
		}
	}
}

// HotSpot vouches for the programs, and for the interpreter that judges the compiler.
func TestRandomOnHotSpot(t *testing.T) {
	newFuzzer(t).compare([]string{javatest.Tool(t, "java"), "-Xint"}, "-Xint", *seedFlag, min(*programsFlag, 300))
}

type fuzzer struct {
	*testing.T
	classPath, folder string
	agreed, failures  int
}

func newFuzzer(t *testing.T) *fuzzer {
	f := &fuzzer{T: t, classPath: javatest.Compile(t, "fuzz/testdata/Fuzz.java")[0].ClassPath, folder: *keepFlag}
	if f.folder == "" {
		f.folder = t.TempDir()
	}
	return f
}

// compare runs count programs on an oracle, and on Bromo with some options. After a crash it goes on with the next.
func (f *fuzzer) compare(oracle []string, options string, seed uint64, count int) {
	args := []string{"-cp", f.classPath, "Fuzz", f.write(seed, count)}
	expected := javatest.Command{Args: slices.Concat(oracle, args)}.Run(f)
	want := slices.Collect(strings.Lines(expected.Stdout))
	if expected.Status != 0 || len(want) != count {
		f.Fatalf("%s fails on seed %d:\n%s", oracle, seed+uint64(len(want)), expected.Stderr)
	}
	command := slices.Concat(bromo(f.T), strings.Fields(options), args)
	if *keepFlag != "" {
		f.Log(strings.Join(command, " "))
	}
	for len(want) > 0 && f.failures < mostFailures {
		result := javatest.Command{Args: command}.Run(f)
		for got := range strings.Lines(result.Stdout) {
			if got == want[0] {
				f.agreed++
			} else {
				f.fail(seed, options, fmt.Sprintf("got %q, want %q", got, want[0]))
			}
			if seed, want = seed+1, want[1:]; len(want) == 0 {
				break
			}
		}
		if result.Status != 0 || len(want) > 0 {
			f.fail(seed, options, fmt.Sprintf("status %d\n%.2000s", result.Status, result.Stderr))
		}
		if len(want) > 0 {
			seed, want = seed+1, want[1:]
			f.write(seed, len(want))
		}
	}
}

func (f *fuzzer) fail(seed uint64, options, what string) {
	f.failures++
	f.Errorf("go test ./tests -run RandomPrograms -seed %d -programs 1 -options '%s'\n%s", seed, options, what)
}

// write makes the file that the driver reads, and returns its path.
func (f *fuzzer) write(first uint64, count int) string {
	data := binary.BigEndian.AppendUint32(nil, fuzz.Rounds)
	for seed := first; seed < first+uint64(count); seed++ {
		classes := fuzz.Generate(seed)
		data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(data, seed), uint32(len(classes)))
		for _, c := range classes {
			data = appendClass(data, c.Name, c.Bytes)
			if seed == first {
				f.save(c.Name+".class", c.Bytes)
			}
		}
	}
	return f.save("programs", data)
}

// appendClass writes a class file as the drivers read it.
func appendClass(data []byte, name string, file []byte) []byte {
	data = append(binary.BigEndian.AppendUint16(data, uint16(len(name))), name...)
	return append(binary.BigEndian.AppendUint32(data, uint32(len(file))), file...)
}

func (f *fuzzer) save(name string, data []byte) string {
	path := filepath.Join(f.folder, name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		f.Fatal(err)
	}
	return path
}
