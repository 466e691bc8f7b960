package interp

// A method entry is called with the method in the Method register, and its arguments on the stack under the return
// address. The arguments stay where they are and become the first locals: only the return address moves, to make
// room for the others. Those are not cleared, since the collector looks only at locals that are live.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/elementary"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

type entries struct {
	Native, Abstract             arena.Code
	Plain, Locking, Synchronized arena.Code
	// Observed leads on to one of the last three, by way of the runtime.
	Observed   map[arena.Code]arena.Code
	Linkers    map[string]arena.Code
	Intrinsics map[intrinsic]arena.Code
	// Elementary lead on to Plain for an unusual argument.
	Elementary [elementary.Pow + 1]arena.Code
}

// Prepare gives a method its entry, and translates its bytecode if it has any.
func (in *Interpreter) Prepare(m *object.Method) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	e := &in.entries
	if m.InterpreterEntry != object.GlobalsOf(in.arena.Base()).UnpreparedEntry {
		return nil
	}
	entry, isIntrinsic := e.Intrinsics[intrinsic{m.Class().Name(), m.Name(), m.Descriptor()}]
	switch {
	case isIntrinsic && m.Class().DefiningLoader().IsBoot() && !m.Is(object.Watched):
	case m.Is(object.Polymorphic) && e.Linkers[m.Name()] != 0:
		entry = e.Linkers[m.Name()]
	case m.IsNative():
		entry = e.Native
	case m.IsAbstract():
		entry = e.Abstract
	default:
		if err := in.translate(m); err != nil {
			return err
		}
		entry = e.Plain
		if m.Flags.Has(classfile.Synchronized) {
			entry = e.Synchronized
		} else if m.Is(object.TakesLocks) {
			entry = e.Locking
		}
		if m.Is(object.Observed) {
			entry = e.Observed[entry]
		} else if f := ElementaryOf(m); f != elementary.None && !m.Is(object.Watched) {
			in.fillElementaryTables()
			entry = e.Elementary[f]
		}
	}
	m.SetEntry(entry)
	return nil
}

func methodField(offset uintptr) Address { return stubs.Metadata(Method, offset) }

func (g *generator) methodEntries() (e entries) {
	recordLocks := func() {
		g.Move(S32, Tos, stubs.LockTop())
		g.Move(S32, At(FP, frame.LockTopOffset), Tos)
	}
	e.Plain = g.bytecodeEntry("entry: plain", func() {})
	e.Locking = g.bytecodeEntry("entry: takes locks", recordLocks)
	e.Synchronized = g.bytecodeEntry("entry: synchronized", func() {
		recordLocks()
		g.lockReceiver()
	})

	e.Observed = map[arena.Code]arena.Code{}
	for _, next := range []arena.Code{e.Plain, e.Locking, e.Synchronized} {
		e.Observed[next] = g.Start("entry: observed")
		g.callBeforeEntry(stubs.Observe)
		g.Jump(g.Label(next))
	}

	for f := elementary.Exp; f <= elementary.Pow; f++ {
		e.Elementary[f] = g.elementaryEntry(f, g.Label(e.Plain))
	}
	e.Native = g.nativeEntry()

	g.Globals.ObsoleteEntry = g.Start("entry: obsolete")
	g.Move(S32, Method, methodField(unsafe.Offsetof(object.Method{}.Successor)))
	g.JumpToMethod()

	e.Abstract = g.Start("entry: abstract")
	g.loadReceiver(Tos)
	g.LoadClass(Tos, Tos)
	g.JumpToVM(stubs.ThrowAbstractMethod, Tos, Method)

	e.Linkers, e.Intrinsics = g.linkers(), g.intrinsics(g.Label(e.Native))
	return e
}

func (g *generator) nativeEntry() arena.Code {
	at, throughGo, besideC := g.Start("entry: native"), g.NewLabel(), g.NewLabel()
	g.EnterWithArguments()
	g.Branch(NotEqual, S64, At(Thread, unsafe.Offsetof(thread.Block{}.JNIEnv)), Imm(0), besideC)
	g.Bind(throughGo)
	g.CallVM(stubs.CallNative)
	g.returnToCaller()

	g.Bind(besideC)
	g.LoadAcquire(S32, T0, methodField(unsafe.Offsetof(object.Method{}.Wrapper)))
	g.Branch(Equal, S32, T0, Imm(0), throughGo)
	g.Compute(Add, S64, T0, Base)
	g.CallTo(T0)
	g.returnToCaller()
	return at
}

// callBeforeEntry calls a routine about a method that has no frame yet, and keeps Method and the arguments.
func (g *generator) callBeforeEntry(r Routine) {
	g.CallWithArguments(r)
	g.Move(S32, Method, At(FP, frame.MethodOffset))
	g.Leave()
}

// bytecodeEntry builds an interpreted frame, runs a prologue in it, and dispatches the first instruction.
func (g *generator) bytecodeEntry(name string, prologue func()) arena.Code {
	var m object.Method
	build := func() {
		g.Pop(Tos)
		g.Move(S32, T0, methodField(unsafe.Offsetof(m.LocalBytes)))
		g.Compute(Sub, S64, SP, T0)
		g.Push(Tos)
		g.Enter()
		g.Push(Method)
		g.Compute(Sub, S64, SP, Imm(frame.FixedSize+frame.MethodOffset))
		g.Move(S32, PC, methodField(unsafe.Offsetof(m.Threaded)+unsafe.Offsetof(m.Threaded.Start)))
		g.Compute(Add, S64, PC, Base)
		g.loadTable()
		prologue()
	}
	at := g.Start(name)
	if counted := g.NewLabel(); g.profiling {
		g.countCall(g.later(func() {
			g.callBeforeEntry(stubs.HotMethod)
			g.Branch(Equal, S32, Tos, Imm(0), counted)
			g.JumpToMethod()
		}))
		g.Bind(counted)
	}
	g.Move(S32, T0, methodField(unsafe.Offsetof(m.FrameBytes)))
	g.Move(S64, T1, SP)
	g.Compute(Sub, S64, T1, T0)
	g.Poll(T1, g.later(func() {
		// An overflow is thrown before the method has begun. Any other request waits until there is a frame to walk.
		fits := g.NewLabel()
		g.Branch(AboveEqual, S64, T1, At(Thread, unsafe.Offsetof(thread.Block{}.ZoneLimit)), fits)
		g.callBeforeEntry(stubs.CheckStack)
		g.Bind(fits)
		build()
		g.callPoll()
		g.dispatch(void, 0)
	}))
	build()
	g.dispatch(void, 0)
	g.flush()
	return at
}

// lockReceiver locks the first local, or the class of a static method.
func (g *generator) lockReceiver() {
	var m object.Method
	static, found := g.NewLabel(), g.NewLabel()
	g.BranchBits(NotEqual, S8, methodField(unsafe.Offsetof(m.Flags)), Imm(classfile.Static), static)
	g.Move(S32, T2, methodField(unsafe.Offsetof(m.ArgBytes)))
	g.Compute(Add, S32, T2, methodField(unsafe.Offsetof(m.LocalBytes)))
	g.Move(S32, T2, Indexed(FP, T2, 1, frame.LocalsOffset-object.SlotSize))
	g.Jump(found)
	g.Bind(static)
	g.Move(S32, T2, methodField(unsafe.Offsetof(m.Holder)))
	g.loadMirror(T2)
	g.Bind(found)
	slow, join := g.orCallVM(stubs.MonitorEnter, T2)
	g.Lock(T2, T1, slow, g.detour)
	join()
}

// loadMirror replaces a class with its java.lang.Class.
func (g *generator) loadMirror(class Register) {
	g.Move(S32, class, stubs.Metadata(class, unsafe.Offsetof(object.Class{}.MirrorCell)))
	g.Move(S32, class, stubs.Metadata(class, 0))
}

// loadReceiver loads the first argument, before there is a frame.
func (g *generator) loadReceiver(dst Register) {
	g.Move(S32, dst, methodField(unsafe.Offsetof(object.Method{}.ArgBytes)))
	g.Move(S32, dst, Indexed(SP, dst, 1, 0))
}

// linkers emits the entries on which method handles rest: see package link. None builds a frame.
func (g *generator) linkers() map[string]arena.Code {
	offsets, linkers := &g.Globals.Offsets, map[string]arena.Code{}
	loadTarget := func(member Register) {
		g.Move(S32, Method, stubs.Field(member, offsets.MemberMethod))
		g.Move(S32, Method, stubs.Field(Method, offsets.MethodTarget))
	}
	linkers["invokeBasic"] = g.Start("entry: invokeBasic")
	g.loadReceiver(Tos)
	g.Move(S32, Tos, stubs.Field(Tos, offsets.HandleForm))
	g.Move(S32, Tos, stubs.Field(Tos, offsets.FormEntry))
	loadTarget(Tos)
	g.JumpToMethod()

	for kind, name := range []string{CallStatic: "linkToStatic", CallDirect: "linkToSpecial", CallVirtual: "linkToVirtual", CallInterface: "linkToInterface"} {
		const receiver, class = T2, T1
		linkers[name] = g.Start("entry: " + name)
		if CallKind(kind) != CallStatic {
			g.loadReceiver(receiver)
			g.Branch(Equal, S32, receiver, Imm(0), g.later(func() { g.JumpToVM(stubs.ThrowNullPointer) }))
		}
		g.Pop(T0) // the return address, to take the MemberName from under it
		g.pop(word, Tos, F1)
		g.Push(T0)
		loadTarget(Tos)
		if routine, selects := map[CallKind]Routine{CallVirtual: stubs.SelectInherited, CallInterface: stubs.SelectMethod}[CallKind(kind)]; selects {
			g.LoadClass(class, receiver)
			g.selectFor(class, routine)
		}
		g.JumpToMethod()
		g.flush()
	}
	return linkers
}

// selectFor replaces Method with the one that a class runs for it. The JDK's "virtual" covers inherited interface methods.
func (g *generator) selectFor(class Register, slowly Routine) {
	ofInterface, selected, done := g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.Move(S32, Tos, methodField(unsafe.Offsetof(object.Method{}.Holder)))
	g.BranchBits(NotEqual, S32, stubs.Metadata(Tos, unsafe.Offsetof(object.Class{}.Flags)), Imm(classfile.Interface), ofInterface)
	g.Move(S32, Tos, methodField(unsafe.Offsetof(object.Method{}.VtableIndex)))
	g.SelectVirtual(class, Tos)
	g.Jump(done)
	g.Bind(ofInterface)
	g.SelectInterface(Tos, class, g.later(func() {
		g.CallWithArguments(slowly, class, Method)
		g.Leave()
		g.Jump(selected)
	}))
	g.Bind(selected)
	g.Move(S32, Method, Tos)
	g.Bind(done)
}
