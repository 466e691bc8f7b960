package build

import (
	"slices"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/interp"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Each function here that makes a call returns its result: zero if that is void, or if nothing is reachable after it.

func (b *Builder) invoke(site interp.Site, op bc.Op, index classfile.Index) {
	kind, m, appendix := site.Callee()
	if kind == interp.CallVirtual {
		m = link.Resolved[object.Method](b.method.Version(), index)
	}
	if op == bc.Invokestatic {
		b.requireInitialized(m.Class())
	}
	args := b.newSlots(int(m.ArgCount))
	count := len(args)
	if appendix != 0 {
		count--
		args[count] = b.constantObject(appendix.In(b.t.Range()).Get())
	}
	for i := count - 1; i >= 0; i-- {
		args[i] = b.pop()
	}
	if op != bc.Invokestatic && op != bc.Invokedynamic {
		args[0] = b.checkNull(args[0])
	}
	var result ir.ID
	if kind == interp.CallVirtual || kind == interp.CallInterface {
		result = b.callSelected(selection{m, site.RequiredInterface()}, args, &site)
	} else {
		b.require(args, site.RequiredInterface())
		result = b.call(m, args)
	}
	if result != 0 {
		b.push(result)
	}
}

// either builds two ways to get a result within one instruction.
func (b *Builder) either(r relation, share float32, yes, no func() ir.ID) ir.ID {
	var edges []edge
	way := func(build func() ir.ID) func() {
		return func() {
			if result := build(); b.block != 0 {
				edges = append(edges, b.leaveWith(result))
			}
		}
	}
	b.stateSoFar()
	frame := b.copyFrame()
	b.fork(r, [2]float32{b.frequency() * share, b.frequency() * (1 - share)}, way(yes), way(no))
	return b.resume(frame, edges)
}

// resume goes on in a frame from where some edges, each with at most a result, meet.
func (b *Builder) resume(frame frameState, edges []edge) (result ir.ID) {
	b.block = 0
	if len(edges) == 0 {
		return 0
	}
	b.merge(edges)
	if b.top > 0 {
		result = b.slots[0]
	}
	frame.memory = b.memory
	b.frameState = frame
	return result
}

// emitCall adds a call whose result is like m's.
func (b *Builder) emitCall(v ir.Value, m *object.Method, args []ir.ID) ir.ID {
	if len(args) > thread.MaxCompiledArguments {
		refuse("passes too many arguments")
	}
	words := b.newSlots(len(args))
	for i, arg := range args {
		words[i] = b.reinterpret(arg, bitsType(b.typeOf(arg)))
	}
	v.Type, v.Kind = ir.TypeOf(m.Kind), m.Kind
	if v.State == 0 {
		v.State = b.stateAt(b.bci, b.top)
	}
	if v.Flags&ir.ReadOnly == 0 {
		b.forgetMemory()
	}
	callee := m
	if v.Op == ir.CallIndirect || m.Is(object.Polymorphic) {
		callee = nil
	}
	thrown := b.thrownShare(callee)
	if thrown > 0 && v.Flags&ir.Repeats == 0 {
		v.Flags |= ir.Catches
	}
	id := b.effect(b.declared(v, m.Class(), classfile.Result(m.Descriptor())), words...)
	if v.Flags&ir.Catches != 0 {
		b.catchAfterCall(thrown)
	}
	if v.Type == ir.None {
		return 0
	}
	return id
}

// callOutOfLine calls m, or the routine that stands in for it.
func (b *Builder) callOutOfLine(v ir.Value, m *object.Method, args []ir.ID) ir.ID {
	b.keepLoaded(m.Class())
	v.Op, v.Aux = ir.Call, ir.CallTo(m, 0)
	if routine, ok := b.routine(m); ok {
		v.Aux = ir.CallTo(m, routine.Entry)
		if routine.Pure {
			v.Flags |= ir.ReadOnly
		}
		for _, member := range routine.Members {
			args = append(slices.Clip(args), b.member(member))
		}
	}
	return b.emitCall(v, m, args)
}

func (b *Builder) routine(m *object.Method) (backend.Routine, bool) {
	if !m.Class().DefiningLoader().IsBoot() || m.Is(object.Watched) {
		return backend.Routine{}, false
	}
	routine, ok := b.Routines[backend.Name{Class: m.Class().Name(), Method: m.Name(), Descriptor: m.Descriptor()}]
	return routine, ok
}

// member is an offset that a routine needs. A class that is not loaded is zero, which no object has for its class.
func (b *Builder) member(m backend.Member) ir.ID {
	c := b.Loaders.Loaded(b.Loaders.Boot(), m.Class)
	switch {
	case c == nil:
		return b.integer(0)
	case m.Field == "":
		return b.integer(int64(arena.PtrTo(c)))
	default:
		return b.integer(int64(c.FieldOffset(m.Class, m.Field)))
	}
}

// call calls exactly m.
func (b *Builder) call(m *object.Method, args []ir.ID) ir.ID {
	if m.Is(object.Polymorphic) {
		return b.callLinker(m, args)
	}
	m = m.Current()
	b.result.Methods = append(b.result.Methods, arena.PtrTo(m))
	if m.Class().DefiningLoader().IsBoot() && !m.Is(object.Watched) {
		if result, ok := b.intrinsic(m, args); ok {
			return result
		}
	}
	return b.callBody(m, args)
}

// callBody is call for a method that has not become operations.
func (b *Builder) callBody(m *object.Method, args []ir.ID) ir.ID {
	if _, hasRoutine := b.routine(m); hasRoutine || !b.shouldInline(m) {
		return b.callOutOfLine(ir.Value{}, m, args)
	}
	b.result.Inlined += len(b.analysis(m).Bytes)
	before := b.stateSoFar() // a check early in the callee then needs no frame of the callee's
	b.enterScope(m, b.stateAt(b.bci, b.top))
	if !b.isAlwaysInlined(m) {
		b.depth++
	}
	b.startMethod(args)
	if b.plan.changes[0] == nil && !m.Flags.Has(classfile.Synchronized) {
		b.pending[0][0].checkpoint = before
	}
	b.buildBlocks()
	b.dropEntryCount()
	returns, throws := b.returns, b.throws
	b.scope = b.caller
	b.catchFromInlined(throws)
	result := b.resume(b.frameState, returns)
	if result != 0 && m.Name() == "valueOf" && len(args) == 1 {
		b.noteBox(m, result, args[0])
	}
	return result
}

// noteBox remembers what Integer.valueOf and its like have boxed, whether the box is new or from their cache.
// A box that is only unboxed again is then unused.
func (b *Builder) noteBox(valueOf *object.Method, box, value ir.ID) {
	class, kind := valueOf.Class(), classfile.KindOf(valueOf.Descriptor()[1:])
	if class.Name() != link.BoxName(kind) || kind == classfile.Boolean || b.g.At(box).Op != ir.Phi || b.g.At(box).Block != b.block {
		return
	}
	exactly(class)(b.g.At(box))
	for _, input := range b.g.Args(box) {
		exactly(class)(b.g.At(b.g.Root(input))) // the cache is full
	}
	load := fieldAccess(ir.Load, class.DeclaredField("value", ""))
	b.note(b.fact(&load, []ir.ID{box}), value)
}

// callLinker goes straight to the method that a method handle or a MemberName names, if that is a constant.
func (b *Builder) callLinker(linker *object.Method, args []ir.ID) ir.ID {
	offsets, name, passed := &b.t.Globals.Offsets, linker.Name(), args
	var member ir.ID
	switch name {
	case "invokeBasic":
		member = b.hiddenField(b.hiddenField(args[0], offsets.HandleForm, classfile.Reference), offsets.FormEntry, classfile.Reference)
	case "linkToNative":
		if point := b.knownObject(args[len(args)-1]); !point.IsNull() {
			linker, args = link.Downcall(b.t, point), args[:len(args)-1]
		}
		return b.callOutOfLine(ir.Value{}, linker, args)
	default:
		member, passed = args[len(args)-1], slices.Clone(args[:len(args)-1])
		if name != "linkToStatic" {
			passed[0] = b.checkNull(passed[0])
		}
	}
	selects := name == "linkToVirtual" || name == "linkToInterface"
	if o := b.knownObject(member); !o.IsNull() {
		if m := link.MemberMethod(b.t, o); selects {
			return b.callSelected(selection{method: m}, passed, nil)
		} else {
			return b.call(m, passed)
		}
	}
	if selects {
		return b.callOutOfLine(ir.Value{}, linker, args)
	}
	method := b.hiddenField(b.hiddenField(member, offsets.MemberMethod, classfile.Reference), offsets.MethodTarget, classfile.Int)
	return b.emitCall(ir.Value{Op: ir.CallIndirect}, linker, append(slices.Clip(passed), method))
}
