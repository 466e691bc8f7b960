package recorder

// The VM's events that the JDK asks for from time to time.

import (
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// emitPeriodic reports false of an event that Bromo does not have.
func (r *Recorder) emitPeriodic(e *binding.Env, id, at, _ int64) (bool, error) {
	s := r.settings[uint64(id)]
	if s == nil || r.wanted(s.Name) == nil {
		return false, nil
	}
	emit := func(values jfr.Values) { r.emit(s, nil, at, func() jfr.Values { return values }) }
	settings, h := e.Settings, e.Heap()
	switch s.Name {
	case "jdk.JVMInformation":
		emit(jfr.Values{"jvmName": settings.Property("java.vm.name"), "jvmVersion": settings.Property("java.vm.name") + " (" + settings.Property("java.vm.version") + ")",
			"jvmArguments": strings.Join(settings.Arguments, " "), "javaArguments": settings.Property("sun.java.command"),
			"jvmStartTime": settings.Start.UnixMilli(), "pid": int64(processes.Self())})
	case "jdk.OSInformation":
		emit(jfr.Values{"osVersion": strings.TrimSpace(readFile(e, "/proc/version"))})
	case "jdk.CPUInformation":
		emit(jfr.Values{"cpu": runtime.GOARCH, "description": runtime.GOARCH, "hwThreads": int64(runtime.NumCPU())})
	case "jdk.InitialSystemProperty":
		for _, p := range settings.Properties {
			emit(jfr.Values{"key": p.Key, "value": p.Value})
		}
	case "jdk.InitialEnvironmentVariable":
		for _, variable := range e.Host.Environ() {
			key, value, _ := strings.Cut(variable, "=")
			emit(jfr.Values{"key": key, "value": value})
		}
	case "jdk.GCConfiguration":
		r.emit(s, nil, at, func() jfr.Values {
			return jfr.Values{"youngCollector": r.label("GCName", youngCollector), "oldCollector": r.label("GCName", fullCollector), "isExplicitGCDisabled": settings.DisableExplicitGC}
		})
	case "jdk.GCHeapConfiguration":
		emit(jfr.Values{"maxSize": int64(h.Total().Max), "initialSize": settings.Flags.Int("InitialHeapSize"), "usesCompressedOops": true,
			"objectAlignment": int64(1 << object.RefShift), "heapAddressBits": int64(8 * object.RefSize)})
	case "jdk.GCHeapMemoryUsage":
		emit(jfr.Values{"used": int64(h.Total().Used), "committed": int64(h.Total().Committed), "max": int64(h.Total().Max)})
	case "jdk.ClassLoadingStatistics":
		emit(jfr.Values{"loadedClassCount": e.Loaders.Defined(), "unloadedClassCount": h.Statistics().UnloadedClasses})
	case "jdk.PhysicalMemory":
		if memory := sizesIn(readFile(e, "/proc/meminfo")); memory["MemTotal"] > 0 {
			emit(jfr.Values{"totalSize": memory["MemTotal"], "usedSize": memory["MemTotal"] - memory["MemAvailable"]})
		}
	case "jdk.ResidentSetSize":
		if status := sizesIn(readFile(e, "/proc/self/status")); status["VmRSS"] > 0 {
			emit(jfr.Values{"size": status["VmRSS"], "peak": status["VmHWM"]})
		}
	case "jdk.CPULoad":
		if values := r.loads.sinceLast(readFile(e, "/proc/stat"), readFile(e, "/proc/self/stat")); values != nil {
			emit(values)
		}
	case "jdk.ThreadDump":
		var dump []byte
		e.Blocking(func() { dump, _ = e.Machine.DumpThreads() }) // it fails only if the VM is ending
		emit(jfr.Values{"result": string(dump)})
	case "jdk.JavaThreadStatistics", "jdk.ThreadAllocationStatistics", "jdk.ThreadCPULoad":
		started, peak := e.Machine.ThreadCounts(false)
		e.StopTheWorld(func() { r.emitOfThreads(e, s, at, jfr.Values{"accumulatedCount": started, "peakCount": peak}) })
	default:
		return false, nil
	}
	return true, nil
}

func (r *Recorder) emitOfThreads(e *binding.Env, s *setting, at int64, counts jfr.Values) {
	alive, daemons, busyBefore, elapsed := threads.Alive(e.World), int64(0), r.loads.busy, at-r.loads.busyAt
	if s.Name == "jdk.ThreadCPULoad" {
		r.loads.busy, r.loads.busyAt = map[int64]time.Duration{}, at
	}
	for _, t := range alive {
		self := t.Self().Get()
		if holder := self.Field(known.ThreadHolder); !holder.IsNull() && object.GetField[bool](holder, known.FieldHolderDaemon) {
			daemons++
		}
		switch id := idOf(self); {
		case r.isExcluded(self):
		case s.Name == "jdk.ThreadAllocationStatistics":
			r.emit(s, nil, at, func() jfr.Values {
				return jfr.Values{"allocated": int64(t.Buffer.Allocated()), "thread": r.threadKey(self)}
			})
		case s.Name == "jdk.ThreadCPULoad":
			r.loads.busy[id] = t.BusyTime()
			if used := r.loads.busy[id] - busyBefore[id]; used >= time.Millisecond && elapsed > 0 {
				share := float32(used) / float32(elapsed) / float32(e.Settings.Processors)
				r.emit(s, nil, at, func() jfr.Values { return jfr.Values{jfr.EventThread: r.threadKey(self), "user": min(share, 1)} })
			}
		}
	}
	if s.Name == "jdk.JavaThreadStatistics" {
		counts["activeCount"], counts["daemonCount"] = int64(len(alive)), daemons
		r.emit(s, nil, at, func() jfr.Values { return counts })
	}
}

// readFile is empty for a file that a sandbox hides.
func readFile(e *binding.Env, path string) string {
	var data []byte
	e.Blocking(func() { data, _ = e.Host.Files.ReadFile(path) })
	return string(data)
}

// sizesIn reads lines such as "MemTotal: 64 kB", in bytes.
func sizesIn(text string) map[string]int64 {
	sizes := map[string]int64{}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) == 3 && words[2] == "kB" {
			sizes[strings.TrimSuffix(words[0], ":")] = numberOf(words[1]) << 10
		}
	}
	return sizes
}

func numberOf(word string) int64 {
	n, _ := strconv.ParseInt(word, 10, 64) // the kernel writes numbers
	return n
}

// loads are the processor times at the last event of each kind. The JDK asks for one event at a time.
type loads struct {
	all, idle, user, system int64 // in the kernel's ticks
	busy                    map[int64]time.Duration
	busyAt                  int64
}

// sinceLast takes the kernel's statistics of the machine and of the process. It is nil the first time.
func (l *loads) sinceLast(machine, process string) jfr.Values {
	const firstTime, idleAt, waitingAt, times, userAt, systemAt = 1, 4, 5, 8, 11, 12
	ofMachine, ofProcess := strings.Fields(machine), strings.Fields(process[strings.LastIndexByte(process, ')')+1:])
	if len(ofMachine) < firstTime+times || len(ofProcess) <= systemAt {
		return nil
	}
	before := *l
	l.all, l.idle, l.user, l.system = 0, numberOf(ofMachine[idleAt])+numberOf(ofMachine[waitingAt]), numberOf(ofProcess[userAt]), numberOf(ofProcess[systemAt])
	for _, word := range ofMachine[firstTime:][:times] {
		l.all += numberOf(word)
	}
	if before.all == 0 || l.all == before.all {
		return nil
	}
	share := func(ticks int64) float32 { return min(max(float32(ticks)/float32(l.all-before.all), 0), 1) }
	return jfr.Values{"jvmUser": share(l.user - before.user), "jvmSystem": share(l.system - before.system), "machineTotal": 1 - share(l.idle-before.idle)}
}
