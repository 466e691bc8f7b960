package profile

// A goroutine wakes a hundred times a second, and shares the processor time that has passed among the threads that
// are busy. Each answers at its next poll, or as it enters or leaves a runtime routine. A thread that waits costs
// nothing and is not seen.

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	period = 10 * time.Millisecond
	// threadsPerPeriod slows the sampling down among very many threads, since each round looks at them all.
	threadsPerPeriod = 2000
)

// ErrBusy refuses a second profile of one kind.
var ErrBusy = errors.New("such a profile is being taken already")

// Stop ends a profile and writes it. Any goroutine may call it, even after the VM was closed, but only once.
type Stop func(io.Writer) error

// Machine is what a CPU profile needs of a VM beside its threads.
type Machine struct {
	Ended   <-chan struct{}
	CPUTime func() time.Duration // of the process, on all processors
	// Compiling is the compiler's own thread while that is at work, and otherwise nil. It has no Java stack to sample.
	Compiling func() *thread.Thread
}

type cpuProfile struct {
	recording
	world   *thread.World
	machine Machine
}

// StartCPU starts a CPU profile. The sampling stops by itself once the VM has ended.
func StartCPU(w *thread.World, machine Machine) (Stop, error) {
	cpu := unit{"cpu", "nanoseconds"}
	p := &cpuProfile{world: w, machine: machine,
		recording: recording{start: time.Now(), units: [2]unit{{"samples", "count"}, cpu}, periodUnit: cpu, period: int64(period)}}
	if !w.Observers.CPU.CompareAndSwap(nil, new(thread.CPUObserver(p.sample))) {
		return nil, ErrBusy
	}
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() { p.tick(done) })
	return func(out io.Writer) error {
		close(done)
		ticking.Wait()
		w.Observers.CPU.Store(nil)
		return p.write(out)
	}, nil
}

// tick charges no thread more than the time that has passed, nor all of them more than the process has used.
func (p *cpuProfile) tick(done <-chan struct{}) {
	var busy []*thread.Thread
	var uncharged time.Duration // carried over, because the system brings other processors' times up to date late
	timer, last, used := time.NewTimer(period), time.Now(), p.machine.CPUTime()
	defer timer.Stop()
	for {
		select {
		case <-done:
			return
		case <-p.machine.Ended:
			return
		case <-timer.C:
		}
		now, nowUsed := time.Now(), p.machine.CPUTime()
		elapsed := now.Sub(last)
		uncharged = min(uncharged, period*time.Duration(runtime.GOMAXPROCS(0))) + nowUsed - used
		last, used, busy = now, nowUsed, p.world.Busy(busy[:0])
		compiler := p.machine.Compiling()
		if compiler != nil && !slices.Contains(busy, compiler) { // most of its work is in the safe state
			busy = append(busy, compiler)
		}
		share := min(elapsed, uncharged/time.Duration(max(len(busy), 1)))
		for _, t := range busy {
			uncharged -= share
			if t == compiler {
				p.chargeCompiler(share)
			} else {
				t.Charge(share)
			}
		}
		timer.Reset(period * time.Duration(1+p.world.Count()/threadsPerPeriod))
	}
}

func (p *cpuProfile) chargeCompiler(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pushNote("compiler")
	p.commit(1, float64(d), label{"mode", "runtime"})
}

func (p *cpuProfile) sample(t *thread.Thread, routine int, charged thread.Charges) {
	name := label{"thread", t.Name()}
	p.mu.Lock()
	defer p.mu.Unlock()
	if charged.Stopping > 0 {
		p.pushNote("GC or safepoint")
		p.walk(t, false)
		p.commit(1, float64(charged.Stopping), name, label{"mode", "runtime"})
	}
	if charged.Running == 0 {
		return
	}
	top, mode, entering := t.LastFrame(), "runtime", false
	switch r := masm.Routine(routine); r {
	case 0, stubs.Poll:
		entering = isEntering(t)
		if entering {
			top = top.Caller()
		}
		mode = "interpreted"
		if top.Kind() != frame.Interpreted {
			mode = "compiled"
		}
	case stubs.CallNative, stubs.FinishNative:
		mode = "native"
	default:
		p.pushNote(stubs.RoutineName(r))
	}
	p.walk(t, entering)
	p.commit(1, float64(charged.Running), name, label{"mode", mode})
}

// isEntering reports whether a thread stands at the very start of a method that Java called. The time before that was
// the caller's.
func isEntering(t *thread.Thread) bool {
	top := t.LastFrame()
	if top.IsEntry() || top.Kind() == frame.Adapter || top.Caller().IsEntry() || top.Kind() == frame.Compiled && top.Site().Scopes > 1 {
		return false
	}
	for a := range t.Activations() {
		return a.BCI == 0 && !startsWithLoop(a.Method.Code().Bytes)
	}
	return false
}

func startsWithLoop(code []byte) bool {
	for in, err := bytecode.Decode(code, 0); err == nil; in, err = bytecode.Decode(code, in.Next) {
		if in.Op.IsBranch() && in.Target == 0 {
			return true
		}
	}
	return false
}
