// Package recorder is the VM's half of Flight Recorder: the natives of jdk.jfr, and the events of the VM itself.
//
// The JDK decides what is recorded, and where. It encodes the events of Java code, each thread in a buffer of its own
// (writers.go), and the VM encodes its own (events.go). Both are copied to one queue, with the constants that they refer
// to (constants.go), and the queue goes to the chunk's file when the JDK flushes (output.go).
//
// Until a program asks for the recorder, nothing here runs.
//
// Reaches: Environment, Files, Machine, Memory, Stderr.
package recorder

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Recorder is that of one VM. The zero Recorder is ready.
type Recorder struct {
	// Ended is closed when the VM is, and is set before it runs.
	Ended <-chan struct{}

	loadTypes sync.Once
	types     jfr.Types
	settings  map[uint64]*setting // by the ID of each of the VM's types
	typesErr  error

	// These two are set once the JDK has created the recorder.
	services *binding.Services
	world    atomic.Pointer[thread.World]

	isRecording atomic.Bool
	classes     eventClasses
	writers     writers
	excluded    sync.Map // of the thread IDs whose events are dropped
	stackDepth  atomic.Int32
	sampler     sampler
	output      output
	loads       loads
	collections int64 // it changes while the world is stopped

	// mu guards what follows. It is never held across a safepoint, or while a file is written.
	mu sync.Mutex
	queue
	constants
	filters [][]frameFilter
}

// setting is what the JDK has asked of one of the VM's events.
type setting struct {
	*jfr.Type
	isEnabled, hasStackTrace atomic.Bool
	threshold                atomic.Int64
	// spacing is the least time between two events, and last that of the latest.
	spacing, last atomic.Int64
}

// IsCreated reports whether a program has asked for the recorder.
func (r *Recorder) IsCreated() bool { return r.world.Load() != nil }

func isAvailable(e *binding.Env) bool {
	return e.Globals.JDK != known.JDK21 && !e.Settings.Flags.IsOff("FlightRecorder") &&
		e.Host.Guard.CheckAccess(policy.Access{Kind: policy.ControlVM, Target: "the flight recorder", Routine: true}) == nil
}

func (r *Recorder) readTypes(e *binding.Env) error {
	r.loadTypes.Do(func() {
		var table []byte
		if table, r.typesErr = e.Loaders.Resource("jdk.jfr", jfr.TypesFile); r.typesErr == nil {
			r.types, r.typesErr = jfr.ReadTypes(table)
		}
		r.settings = map[uint64]*setting{}
		for _, t := range r.types {
			r.settings[t.ID] = &setting{Type: t}
		}
	})
	return r.typesErr
}

// create starts to listen to the VM.
func (r *Recorder) create(e *binding.Env, simulatesFailure bool) (bool, error) {
	if simulatesFailure || !isAvailable(e) {
		return false, throw.New(throw.IllegalState, "Unable to start Jfr")
	}
	if err := r.readTypes(e); err != nil {
		return false, err
	}
	strings, err := e.Class(known.StringPoolGeneration.Declaration().Class)
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.IsCreated() {
		r.services, r.strings = e.Services, strings
		r.world.Store(e.World)
		r.listen(&e.World.Events)
	}
	return true, nil
}

// ticks are never zero, which the JDK takes for "not yet".
func ticks(s *binding.Settings, at time.Time) int64 { return int64(at.Sub(s.Start)) + 1 }

func (r *Recorder) now() int64 { return ticks(r.services.Settings, time.Now()) }

// wanted returns the setting of one of the VM's events, or nil unless that is being recorded.
func (r *Recorder) wanted(name string) *setting {
	if t := r.types[name]; t != nil && r.isRecording.Load() && r.settings[t.ID].isEnabled.Load() {
		return r.settings[t.ID]
	}
	return nil
}

// emit records an event that began at start, unless it was too short. The thread may be nil. describe runs under r.mu,
// and so may make constants, but must reach no safepoint.
func (r *Recorder) emit(s *setting, t *thread.Thread, start int64, describe func() jfr.Values) {
	if s == nil {
		return
	}
	took := r.now() - start
	if s.Has(jfr.Duration) && took < s.threshold.Load() || t != nil && r.isExcluded(t.Current.In(t.Range())) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	values := describe()
	if values[jfr.StartTime] = start; values[jfr.Duration] == nil {
		values[jfr.Duration] = took
	}
	if t != nil && s.Has(jfr.EventThread) {
		values[jfr.EventThread] = r.threadKey(t.Current.In(t.Range()))
	}
	if t != nil && s.hasStackTrace.Load() && values[jfr.StackTrace] == nil {
		values[jfr.StackTrace] = r.stackKey(t, 0, nil)
	}
	r.enqueue(s.AppendEvent(nil, values))
}

func warn(s *binding.Services, format string, args ...any) {
	fmt.Fprintf(s.Host.Stderr(), "[warning][jfr] %s\n", fmt.Sprintf(format, args...))
}
