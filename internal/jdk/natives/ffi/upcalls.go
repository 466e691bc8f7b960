package ffi

// Calls of Java through java.lang.foreign. An upcall stub is a door, whose number says which method handle to call.

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// upcallSlot is a door, and its present use.
type upcallSlot struct {
	entry  uintptr
	upcall atomic.Pointer[upcall]
}

// upcallShare is what a stub takes of its VM's code cache, so that the limit of that holds. The door itself lies outside.
const upcallShare = 256

type upcall struct {
	vm                 *javaVM
	target             uint64     // a global reference
	share              arena.Code // of the VM's code cache
	kinds              []classfile.Kind
	arguments, results []cabi.Location
}

func (b *Bridge) registerUpcalls(r *binding.Registry) {
	c := r.Class(abi + "UpcallLinker")
	c.Setup("registerNatives")
	c.Bind("makeUpcallStub", "(Ljava/lang/invoke/MethodHandle;L"+abi+"ABIDescriptor;L"+abi+"UpcallLinker$CallRegs;ZJ)J", binding.Func5(b.makeUpcallStub))
	c = r.Class(abi + "UpcallStubs")
	c.Setup("registerNatives")
	c.Bind("freeUpcallStub0", "(J)Z", binding.Func1(func(e *binding.Env, entry int64) (bool, error) {
		u := process.freeUpcall(uintptr(entry))
		if u != nil {
			b.release(e, u)
		}
		return u != nil, nil
	}))
}

// entryOf is the method that runs a method handle, which is its first argument.
func entryOf(e *binding.Env, handle object.Object) *object.Method {
	offsets := &e.Globals.Offsets
	return link.MemberMethod(e.Thread, handle.Object(offsets.HandleForm).Object(offsets.FormEntry))
}

// makeUpcallStub returns zero if there is no room for another.
func (b *Bridge) makeUpcallStub(e *binding.Env, target, _, registers object.Handle, _ bool, _ int64) (_ int64, err error) {
	if err := b.startLinker(e); err != nil {
		return 0, err
	}
	u := &upcall{vm: b.vm.Load()}
	if u.arguments, err = locations(registers.Get().Field(known.CallRegsArguments)); err != nil {
		return 0, err
	}
	if u.results, err = locations(registers.Get().Field(known.CallRegsResults)); err != nil {
		return 0, err
	}
	for kind := range slotSources(entryOf(e, target.Get()).Descriptor(), 0) {
		u.kinds = append(u.kinds, kind)
	}
	if u.share, err = e.Heap().Arena().ReserveCode(upcallShare); err != nil {
		return 0, nil //nolint:nilerr // the JDK throws
	}
	u.kinds, u.target = u.kinds[1:], b.strong.add(target.Get(), globalKind)
	entry := process.newUpcall(u)
	if entry == 0 {
		b.release(e, u)
	}
	return int64(entry), nil
}

func (b *Bridge) release(e *binding.Env, u *upcall) {
	b.strong.remove(u.target, globalKind)
	e.Heap().Arena().FreeCode(u.share, upcallShare)
}

func (p *processState) newUpcall(u *upcall) (entry uintptr) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var slot *upcallSlot
	switch last := len(p.freeUpcalls) - 1; {
	case last >= 0:
		slot, p.freeUpcalls = p.freeUpcalls[last], p.freeUpcalls[:last]
	case p.codeUsed+cabi.DoorSize > codeSize:
		return 0
	default:
		var all []*upcallSlot
		if old := p.upcalls.Load(); old != nil {
			all = *old
		}
		slot = &upcallSlot{entry: p.emitDoor(firstUpcall + len(all))}
		all, p.upcallsByEntry[slot.entry] = append(all, slot), slot
		p.upcalls.Store(&all)
	}
	slot.upcall.Store(u)
	return slot.entry
}

// freeUpcall returns what a stub was for, or nil.
func (p *processState) freeUpcall(entry uintptr) (u *upcall) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if slot := p.upcallsByEntry[entry]; slot != nil {
		if u = slot.upcall.Swap(nil); u != nil {
			p.freeUpcalls = append(p.freeUpcalls, slot)
		}
	}
	return u
}

// serve returns zeroes to C if the VM has stopped. Its stubs are never reused, because C may go on calling them.
func (s *upcallSlot) serve(f *cabi.Frame) {
	u := s.upcall.Load()
	if u == nil {
		fatal(nil, "an upcall stub was called after its arena was closed")
	}
	clear(f.Scratch[:])
	x := u.enter(at[systemThread](f.Thread))
	if x == nil {
		u.giveResults(f, 0)
		return
	}
	height := x.Handles()
	bits, err := x.guard(u.call, f)
	if err != nil {
		x.endWithUncaught(err)
	}
	u.giveResults(f, bits)
	x.ReleaseHandles(height)
	x.leave()
}

// enter is env.enter. A thread of C's becomes a daemon, until it ends.
func (u *upcall) enter(s *systemThread) *env {
	x := s.find(u.vm)
	if x != nil && x.block != 0 && x.Critical == 0 && x.State.Load() == thread.Running {
		fatal(x, "wrong thread state for upcall: a critical function must not call Java")
	}
	if x != nil && x.enter() {
		return x
	}
	if b := u.vm.bridge.Load(); b != nil {
		x, _ := b.attach("", true) // it fails when the VM has stopped
		return x
	}
	return nil
}

func (u *upcall) call(x *env, f *cabi.Frame) (uint64, error) {
	var room [8]object.Value
	target := object.HandleAt(x.Range(), slotOf(u.target))
	arguments := append(room[:0], target.Value())
	for i, l := range u.arguments {
		if l.Class == cabi.Placeholder {
			arguments = append(arguments, object.Long(int64(addressOf(&f.Scratch))))
		} else {
			arguments = append(arguments, fromC(u.kinds[i], *f.At(l)))
		}
	}
	result, err := x.Calls.Call(x.Thread, entryOf(x.Env, target.Get()), arguments...)
	return result.Bits, err
}

// giveResults takes those of several registers from the buffer.
func (u *upcall) giveResults(f *cabi.Frame, bits uint64) {
	f.Return(bits)
	offset := int32(0)
	for i := 0; len(u.results) > 1 && i < len(u.results); i++ {
		*f.At(u.results[i]) = f.Scratch[offset/object.SlotSize]
		offset += cabi.RegisterSize(u.results[i].Class)
	}
}

// endWithUncaught stops the VM, as the JDK does for an exception that it catches itself: C cannot be told of one.
func (x *env) endWithUncaught(err error) {
	if !throw.IsUnwind(err) {
		report := fmt.Sprintf("%v\nUnrecoverable uncaught exception encountered. The VM will now exit\n", err)
		x.Blocking(func() { _, _ = io.WriteString(x.Host.Stderr(), report) })
		err = x.Machine.Halt(x.Env, 1)
	}
	x.raise(err)
}
