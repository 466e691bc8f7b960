package vm

// An application's snapshot anticipates the next run from the Usage of the last, while its classes are about to turn dormant:
//
//  1. The methods that ran are translated and resolved (routines.Anticipate), and get their profiles.
//  2. The compiler hears of all the classes, so that none overturns an assumption by waking.
//  3. The hot methods are compiled. Their code checks that a class is initialized, and folds none of its fields.
//
// All this rests on each dormant class being what its name will mean. If one is not, retract undoes it.

import (
	"maps"
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// A method is compiled ahead if it was called, or one of its branches ran, so often. That costs the program nothing, so
// these are below the compiler's own thresholds.
const hotCalls, hotBranches = 100, 1000

// Anticipated is what a snapshot keeps of an anticipation.
type Anticipated struct {
	Classes []arena.Ptr[object.Class]
	// Written is the metadata that the next run is likely to change.
	Written []arena.Extent
}

type anticipation struct {
	*binding.Env
	code        *Code
	application *object.Loader
	// own has the classes of this VM by their offsets in the one that ran.
	own map[arena.Ptr[object.Class]]*object.Class
	// calledThrough has the methods of interfaces that instructions name.
	calledThrough map[*object.Method]bool
	called, hot   []*object.Method
}

func (vm *VM) anticipate(e *binding.Env, application *object.Loader, usage Usage) (result Anticipated, err error) {
	a := &anticipation{Env: e, code: &vm.code, application: application, own: map[arena.Ptr[object.Class]]*object.Class{},
		calledThrough: map[*object.Method]bool{}}
	var used []*object.Class
	for c := range vm.Loaders.Classes {
		isVerified := c.State() != object.Loaded || c.Is(object.Preverified|object.SkipVerifier)
		if u, ran := usage[c.Name()]; ran && isVerified && !c.Is(object.Hidden) && loader.IsBuiltIn(c.DefiningLoader()) {
			used, a.own[u.Class], result.Classes = append(used, c), c, append(result.Classes, arena.PtrTo(c))
		}
	}
	for _, c := range used {
		if err := a.prepare(c, usage[c.Name()]); err != nil {
			return result, err
		}
	}
	for _, c := range used {
		a.selectMethods(c)
	}
	if broker := vm.code.Broker; broker != nil {
		broker.CompileAhead(e.Thread, slices.Collect(vm.Loaders.Classes), a.hot)
	}
	for c := application.FirstClass.Get(); c != nil; c = c.Next.Get() {
		c.NestHost = 0 // which reflection would show, without waking it
	}
	result.Written = a.likelyWritten(used)
	return result, nil
}

func (a *anticipation) prepare(c *object.Class, u classUsage) error {
	methods := c.Methods.Get()
	foresight := routines.Foresight{Application: a.application, WasResolved: func(i classfile.Index) bool { return u.Resolved.has(int(i)) }}
	for i := range methods {
		if u.Called.has(i) {
			a.called = append(a.called, &methods[i])
			if err := routines.Anticipate(a.Env, &methods[i], foresight); err != nil {
				return err
			}
		}
	}
	for _, p := range u.Profiles {
		if p.Index >= len(methods) || a.code.Broker == nil { // an agent may have given the run other methods
			continue
		}
		m, words := &methods[p.Index], p.words()
		hasNews := !m.IsCompiled() || !slices.Equal(words, m.Threaded.Get()) // for the code of the boot snapshot
		if hasNews && len(words) == len(m.Threaded.Get()) {
			a.adoptProfile(m, p, words)
		}
	}
	return nil
}

func (a *anticipation) adoptProfile(m *object.Method, p methodProfile, words []uint32) {
	isHot := p.WasCompiled || p.Calls >= m.Calls+hotCalls
	m.Calls = p.Calls
	for site, instruction := range a.code.Interpreter.Sites(m) {
		switch op := instruction.Op; {
		case op == bytecode.Invokevirtual || op == bytecode.Invokeinterface:
			site.AdoptReceivers(words, func(theirs arena.Ptr[object.Class]) *object.Class { return a.own[theirs] })
			if site.HasRun() {
				if kind, callee, _ := site.Callee(); kind == interp.CallInterface {
					a.calledThrough[callee] = true
				}
			}
		case bytecode.Ifeq <= op && op <= bytecode.IfAcmpne || op == bytecode.Ifnull || op == bytecode.Ifnonnull:
			isHot = site.AdoptBranch(words) >= hotBranches || isHot
		}
	}
	if isHot && a.code.Interpreter.HasTranslated(m) {
		a.hot = append(a.hot, m)
	}
}

// selectMethods fills the tables that compiled code needs for the calls through a class's interfaces.
func (a *anticipation) selectMethods(c *object.Class) {
	if c.Flags.Has(classfile.Abstract | classfile.Interface) {
		return
	}
	for _, entry := range c.SupertypeTable() {
		face := entry.Class.In(a.Range())
		if face == nil || !face.IsInterface() {
			continue
		}
		methods := face.Methods.Get()
		for i := range methods {
			m := &methods[i]
			if a.calledThrough[m] && (face.DefiningLoader() == c.DefiningLoader() || !loader.CanDisagreeOn(m.Descriptor())) {
				_, _ = a.Resolver.Select(c, m) // a call meets the error again
			}
		}
	}
}

// likelyWritten is the pages of the classes that are yet to be initialized, and of the methods that count their own calls.
func (a *anticipation) likelyWritten(classes []*object.Class) (extents []arena.Extent) {
	pages := map[uint64]bool{}
	add := func(start, size uint64) {
		for page := start &^ (vmem.PageSize - 1); page < start+size; page += vmem.PageSize {
			pages[page] = true
		}
	}
	for _, c := range classes {
		if c.State() != object.Initialized {
			add(uint64(arena.PtrTo(c)), uint64(unsafe.Sizeof(*c)))
		}
	}
	for _, m := range a.called {
		if !m.IsCompiled() {
			add(uint64(arena.PtrTo(m)), uint64(unsafe.Sizeof(*m)))
			add(uint64(m.Threaded.Start), uint64(m.Threaded.Len)*wordSize)
		}
	}
	for _, page := range slices.Sorted(maps.Keys(pages)) {
		if pages[page-vmem.PageSize] {
			extents[len(extents)-1].Size += vmem.PageSize
		} else {
			extents = append(extents, arena.Extent{Start: page, Size: vmem.PageSize})
		}
	}
	return extents
}

// copyAhead has another goroutine take the faults for the pages of a snapshot that are likely to be written.
func (vm *VM) copyAhead(written []arena.Extent) {
	vm.copying.Go(func() {
		for _, e := range written {
			vm.arena.Part(e.Start, e.Start+e.Size).PrepareForWrites()
		}
	})
}

// retract runs with the world stopped. The JDK's own code stays: it knows a dormant class only as a receiver that it tests for.
func (vm *VM) retract(t *thread.Thread, application *object.Loader) {
	for _, c := range application.Dormant.All() {
		routines.Retract(t, c.In(t.Range()))
	}
	if broker := vm.code.Broker; broker != nil {
		broker.Drop("a dormant class is not to wake", func(m *object.Method) bool { return m.Class().DefiningLoader() == application })
	}
}
