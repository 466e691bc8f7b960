//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"maps"
	"math"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const diagnosedSource = "testdata/Diagnosed.java"

func diagnosed(t *testing.T, options ...string) *bromo.VM {
	return start(t, bromo.Config{ClassPath: []string{javatest.Compile(t, diagnosedSource)[0].ClassPath}, Options: options})
}

// lineOf finds the line of Diagnosed that ends with a comment.
func lineOf(t *testing.T, comment string) int64 {
	source, err := os.ReadFile(diagnosedSource)
	check(t, err)
	before, _, _ := bytes.Cut(source, []byte("// "+comment+"\n"))
	return int64(bytes.Count(before, []byte("\n")) + 1)
}

func record(t *testing.T, start func(io.Writer) (func() error, error), work func()) *profile.Profile {
	var data bytes.Buffer
	stop, err := start(&data)
	check(t, err)
	work()
	check(t, stop())
	p, err := profile.Parse(&data)
	check(t, err)
	return p
}

// flat sums a profile's second value by innermost method.
func flat(p *profile.Profile) map[string]int64 {
	sums := map[string]int64{}
	for _, s := range p.Sample {
		sums[s.Location[0].Line[0].Function.Name] += s.Value[1]
	}
	return sums
}

func TestCPUProfileFindsTheHotMethod(t *testing.T) {
	for mode, option := range map[string]string{"interpreted": "-Xint", "compiled": "-Xbatch"} {
		t.Run(mode, func(t *testing.T) {
			vm := diagnosed(t, option)
			var parts []*profile.Profile
			for samples := int64(0); samples < 40; { // by count, since no test may depend on time
				parts = append(parts, record(t, vm.StartCPUProfile, func() {
					for range 10 {
						static(t, vm, "Diagnosed", "spin")
					}
				}))
				for _, s := range parts[len(parts)-1].Sample {
					samples += s.Value[0]
				}
			}
			p, err := profile.Merge(parts)
			check(t, err)
			sums := flat(p)
			equal(t, slices.MaxFunc(slices.Collect(maps.Keys(sums)), func(a, b string) int { return cmp.Compare(sums[a], sums[b]) }), "Diagnosed.hot")
			if !slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool {
				at := s.Location[0].Line[0]
				return at.Line == lineOf(t, "hot loop") && at.Function.Filename == "Diagnosed.java" && s.Label["mode"][0] == mode
			}) {
				t.Errorf("no %s sample is in the hot loop:\n%s", mode, p)
			}
		})
	}
}

func TestAllocationProfileEstimatesBytes(t *testing.T) {
	const rounds = 300_000
	vm := diagnosed(t, "-Xbatch")
	p := record(t, vm.StartAllocationProfile, func() { static(t, vm, "Diagnosed", "allocate", rounds) })
	for method, want := range map[string]float64{"Diagnosed.large": 3 * 1024 * rounds, "Diagnosed.small": 1024 * rounds} {
		if got := float64(flat(p)[method]); math.Abs(got/want-1) > 0.25 { // six standard deviations
			t.Errorf("%s allocated %.0f bytes, want about %.0f", method, got, want)
		}
	}
	if !slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool {
		lines := s.Location[0].Line
		return len(lines) == 2 && lines[0].Line == lineOf(t, "32 bytes") && lines[1].Function.Name == "Diagnosed.allocate" && s.Label["class"][0] == "long[]"
	}) {
		t.Errorf("no sample shows small inlined in allocate:\n%s", p)
	}
}

func TestAllocationProfileLeavesTheThreadsCountAlone(t *testing.T) {
	vm := diagnosed(t, "-Xint")
	record(t, vm.StartAllocationProfile, func() { equal(t, static(t, vm, "Diagnosed", "miscounted"), int32(0)) })
}

func TestOneProfileOfAKindAtATime(t *testing.T) {
	vm := diagnosed(t)
	for _, start := range []func(io.Writer) (func() error, error){vm.StartCPUProfile, vm.StartAllocationProfile} {
		record(t, start, func() { failsWith(t, errOf(start(io.Discard)), "already") })
	}
	record(t, vm.StartCPUProfile, func() { check(t, vm.Close()) })
	is(t, errOf(vm.StartCPUProfile(io.Discard)), bromo.ErrClosed)
	is(t, errOf(vm.Stats()), bromo.ErrClosed)
	is(t, vm.DumpThreads(io.Discard), bromo.ErrClosed)
	is(t, vm.DumpHeap(filepath.Join(t.TempDir(), "late.hprof")), bromo.ErrClosed)
}

func TestThreadDumpShowsADeadlock(t *testing.T) {
	t.Run("platform", func(t *testing.T) { checkDeadlock(t, diagnosed(t), false) })
	t.Run("virtual", func(t *testing.T) {
		checkDeadlock(t, diagnosed(t, "-XX:+UnlockExperimentalVMOptions", "-XX:-VMContinuations"), true)
	})
}

func checkDeadlock(t *testing.T, vm *bromo.VM, isVirtual bool) {
	static(t, vm, "Diagnosed", "deadlock", isVirtual)
	var dump strings.Builder
	check(t, vm.DumpThreads(&dump))
	address := func(pattern string) string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(dump.String())
		if match == nil {
			t.Fatalf("the dump does not match %s:\n%s", pattern, &dump)
		}
		return match[1]
	}
	const one = `"one\n\"1\""`
	monitor := address(`\tat Diagnosed.lambda\$deadlock\$0\(Diagnosed.java:\d+\)\n\t- locked <(0x\w{16})> \(a java.lang.StringBuilder\)`)
	lock := address(`(?m)^` + regexp.QuoteMeta(one) + ` #\d+ \[\d+\] daemon prio=5 .* waiting on condition .*\n   java.lang.Thread.State: WAITING \(parking\)\n` +
		`\tat jdk.internal.misc.Unsafe.park\(java.base@25[^/]*/Native Method\)\n\t- parking to wait for  <(0x\w{16})>`)
	for _, want := range []string{
		"Full thread dump Bromo 64-Bit VM (25",
		"BLOCKED (on object monitor)\n\tat Diagnosed.lambda$deadlock$1(Diagnosed.java:" + strconv.FormatInt(lineOf(t, "blocks"), 10) + ")\n\t- waiting to lock <" + monitor + ">",
		"Locked ownable synchronizers:\n\t- <" + lock + ">",
		"Found one Java-level deadlock:\n=============================\n" +
			one + ":\n  waiting for ownable synchronizer " + lock + ", (a java.util.concurrent.locks.ReentrantLock$NonfairSync),\n  which is held by \"two\"\n",
		"(object " + monitor + ", a java.lang.StringBuilder),\n  which is held by " + one,
		"Found 1 deadlock.",
	} {
		if !strings.Contains(dump.String(), want) {
			t.Errorf("the dump lacks %q:\n%s", want, &dump)
		}
	}
}

func TestVisualVMReadsAHeapDump(t *testing.T) {
	notOnWindows(t, "it needs a package of Debian's")
	library, vm, path := javatest.HeapLibrary(t), diagnosed(t), filepath.Join(t.TempDir(), "heap.hprof")
	static(t, vm, "Diagnosed", "fill", 1234)
	static(t, vm, "Diagnosed", "keepLocal")
	held := static(t, vm, "Diagnosed", "held")
	check(t, vm.DumpHeap(path))
	runtime.KeepAlive(held)
	got := javatest.Command{Args: []string{javatest.Tool(t, "java"), "-cp", library, "testdata/ReadHeap.java", path}, Dir: "."}.Run(t)
	equal(t, got, javatest.Result{Stdout: `items 1234
last 1099511629009 308.25 955 [105, 116, 101, 109, 32, 49, 50, 51, 51]
previous 1099511629008
numbers 1000000 2999997
many 500000 1099511627776
held by JNI global
local of lambda$keepLocal$0 in Diagnosed.java
items without a root 0
vm Bromo
`})
}

func TestHeapDumpIsPrivateAndOverwritesNothing(t *testing.T) {
	dir := t.TempDir()
	vm := start(t, bromo.Config{Dir: dir})
	check(t, vm.DumpHeap("heap.hprof"))
	checkPrivate(t, filepath.Join(dir, "heap.hprof"))

	precious := filepath.Join(dir, "precious")
	check(t, os.WriteFile(precious, []byte("keep"), 0o644))
	is(t, vm.DumpHeap("precious"), fs.ErrExist)
	if runtime.GOOS != "windows" { // where making one is a privilege
		check(t, os.Symlink(filepath.Join(dir, "elsewhere"), filepath.Join(dir, "link")))
		is(t, vm.DumpHeap("link"), fs.ErrExist)
	}
	is(t, vm.DumpHeap("no/such/folder"), fs.ErrNotExist)
	kept, err := os.ReadFile(precious)
	check(t, err)
	equal(t, string(kept), "keep")
}

func TestStatsFollowTheProgram(t *testing.T) {
	vm := diagnosed(t, "-Xmx64m", "-Xbatch")
	before, err := vm.Stats()
	check(t, err)
	static(t, vm, "Diagnosed", "allocate", 50_000)
	static(t, vm, "Diagnosed", "fill", 10)
	static(t, vm, "Diagnosed", "keepLocal")
	static(t, vm, "java.lang.System", "gc")
	held := []any{static(t, vm, "Diagnosed", "held"), static(t, vm, "Diagnosed", "held")}
	s, err := vm.Stats()
	check(t, err)
	runtime.KeepAlive(held)
	for claim, holds := range map[string]bool{
		"the heap holds the arrays": 6_000_000 < s.HeapUsed && s.HeapUsed <= s.HeapSize && s.HeapSize <= s.HeapMax && s.HeapMax == 64<<20,
		"it was collected":          s.YoungCollections >= before.YoungCollections+3 && s.FullCollections > before.FullCollections,
		"pauses are summed":         0 < s.LongestPause && s.LongestPause < s.TotalPause,
		"classes were loaded":       s.Classes >= before.Classes+4 && s.MetadataUsed > before.MetadataUsed,
		"a thread was started":      s.Threads >= before.Threads+1 && s.PeakThreads >= s.Threads,
		"methods were compiled":     s.Compilations > before.Compilations && s.CompileTime > before.CompileTime && s.CodeUsed > before.CodeUsed,
		"Go holds two objects":      s.Handles == before.Handles+2,
	} {
		if !holds {
			t.Errorf("want that %s:\nbefore %+v\nafter  %+v", claim, before, s)
		}
	}
}

func TestDiagnosticsWhileJavaRunsAndTheVMCloses(t *testing.T) {
	vm, dir := diagnosed(t, "-Xmx32m", "-XX:DeoptimizeAtRandom=200"), t.TempDir()
	var running, started sync.WaitGroup
	repeat := func(f func(round int) error) {
		started.Add(1)
		running.Go(func() {
			const rounds = 5
			round, err := 0, error(nil)
			for ; err == nil; round++ {
				if err = f(round); round == rounds {
					started.Done()
				}
			}
			if is(t, err, bromo.ErrClosed); round <= rounds {
				started.Done()
			}
		})
	}
	repeat(func(int) error { return errOf(vm.CallStatic(t.Context(), "Diagnosed", "allocate", 5000)) })
	repeat(func(int) error { return errOf(vm.Stats()) })
	repeat(func(round int) error {
		return cmp.Or(vm.DumpThreads(io.Discard), vm.DumpHeap(filepath.Join(dir, strconv.Itoa(round))))
	})
	record(t, vm.StartCPUProfile, func() {
		record(t, vm.StartAllocationProfile, func() {
			started.Wait()
			check(t, vm.Close())
			running.Wait()
		})
	})
}

func TestDebuggerOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	equal(t, start(t, bromo.Config{}).DebuggerAddress(), nil)
	config := bromo.Config{Options: []string{"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"}}
	vm := start(t, config)
	c, err := net.Dial("tcp", vm.DebuggerAddress().String())
	check(t, err)
	defer c.Close()
	const greeting, askVersion = "JDWP-Handshake", "\x00\x00\x00\x0b\x00\x00\x00\x01\x00\x01\x01"
	_, err = io.WriteString(c, greeting+askVersion)
	check(t, err)
	for answer := bufio.NewReader(c); ; {
		line, err := answer.ReadString(')')
		if check(t, err); strings.Contains(line, "Bromo") {
			break
		}
	}
	check(t, vm.Close())
	_, err = io.ReadAll(c)
	check(t, err)

	config.Sandbox = &bromo.Sandbox{Listen: func(netip.AddrPort) bool { return true }}
	failsWith(t, errOf(bromo.New(t.Context(), config)), "needs a sandbox that may be unsafe")
	config.Sandbox = &bromo.Sandbox{Unsafe: true}
	failsWith(t, errOf(bromo.New(t.Context(), config)), "failed to initialize")
}

func TestSandboxHasNoRecorder(t *testing.T) {
	t.Parallel()
	for vm, want := range map[*bromo.VM]bool{start(t, bromo.Config{}): true, start(t, bromo.Config{Sandbox: &bromo.Sandbox{}}): false} {
		equal(t, static(t, vm, "jdk.jfr.FlightRecorder", "isAvailable"), want)
	}
	for _, option := range []string{"-XX:StartFlightRecording", "-XX:+StartAttachListener"} {
		failsWith(t, errOf(bromo.New(t.Context(), bromo.Config{Options: []string{option}, Sandbox: &bromo.Sandbox{}})))
	}
}

// It is not parallel, because a process has one socket for tools.
func TestToolThatJavaStartsLeavesTheHostAlive(t *testing.T) {
	notOnWindows(t, "tools cannot attach")
	jcmd := javatest.Tool(t, "jcmd")
	vm := start(t, bromo.Config{})
	builder := construct(t, vm, "java.lang.ProcessBuilder", jcmd, strconv.Itoa(os.Getpid()), "VM.version")
	equal(t, call(t, call(t, builder, "start"), "waitFor"), int32(0))
}
