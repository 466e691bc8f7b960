package ffi

// Calls of C through java.lang.foreign. The JDK has split each structure and assigned the registers, so what is left is a
// list of moves. Each distinct list becomes a hidden native method, for which a NativeEntryPoint stands.

import (
	"fmt"
	"unsafe"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const abi = "jdk/internal/foreign/abi/"

// The indexes of placeholders.
const (
	targetAddress = iota
	returnBuffer
	capturedState
)

func (b *Bridge) registerDowncalls(r *binding.Registry) {
	r.Class("jdk/internal/vm/ForeignLinkerSupport").Bind("isSupported0", "()Z", binding.Func0(func(e *binding.Env) (bool, error) {
		return e.Settings.C != nil, nil
	}))
	r.Class("java/lang/foreign/Linker").Observe("nativeLinker", "", func(e *binding.Env, _ frame.Frame) error { return needsC(e) })

	const storages = "[L" + abi + "VMStorage;"
	c := r.Class(abi + "NativeEntryPoint")
	c.Setup("registerNatives")
	c.Bind("makeDowncallStub", "(Ljava/lang/invoke/MethodType;L"+abi+"ABIDescriptor;"+storages+storages+"ZIZ)J", binding.Func7(b.makeDowncallStub))
	// The method is kept for the next entry point of its shape.
	c.Bind("freeDowncallStub0", "(J)Z", binding.Func1(func(*binding.Env, int64) (bool, error) { return true, nil }))
}

func needsC(e *binding.Env) error {
	if e.Settings.C == nil {
		return throw.New(throw.UnsupportedOperation, "Platform does not support native linker: %s", e.Settings.WhyNoC)
	}
	return nil
}

// startLinker is start for a program that may have its functions' addresses from anywhere.
func (b *Bridge) startLinker(e *binding.Env) error {
	if err := needsC(e); err != nil {
		return err
	}
	return b.start(e, "libc")
}

// locations translates an array of VMStorage. The offset that follows a heap segment's object has none, and is left out.
func locations(storages object.Object) (all []cabi.Location, _ error) {
	for i := range int(storages.Length()) {
		storage := storages.Element(i)
		if storage.IsNull() {
			continue
		}
		kind, index := object.GetField[int8](storage, known.VMStorageType), object.GetField[int32](storage, known.VMStorageIndexOrOffset)
		l, ok := cabi.StorageLocation(kind, index)
		if !ok {
			return nil, throw.New(throw.UnsupportedOperation, "C has nothing in register %d of type %d", index, kind)
		}
		all = append(all, l)
	}
	return all, nil
}

// downcall is one way to call C.
type downcall struct {
	descriptor         string
	arguments, results []cabi.Location
	// critical says that the thread stays running, so that C may be given addresses in the heap.
	critical bool
}

func (b *Bridge) makeDowncallStub(e *binding.Env, methodType, _, arguments, results object.Handle, _ bool, _ int32, needsTransition bool) (_ int64, err error) {
	if err := b.startLinker(e); err != nil {
		return 0, err
	}
	d := downcall{critical: !needsTransition}
	if d.arguments, err = locations(arguments.Get()); err != nil {
		return 0, err
	}
	if d.results, err = locations(results.Get()); err != nil {
		return 0, err
	}
	parameters := methodType.Get().Field(known.MethodTypePtypes)
	for i := range int(parameters.Length()) {
		d.descriptor += parameters.Element(i).Mirrored().Descriptor()
	}
	d.descriptor = "(" + d.descriptor + ")" + methodType.Get().Field(known.MethodTypeRtype).Mirrored().Descriptor()

	key := fmt.Sprint(d)
	b.mu.Lock()
	m := b.downcalls[key]
	b.mu.Unlock()
	if m == nil { // threads that race here each make one
		if m, err = b.newDowncall(e, d); err != nil {
			return 0, err
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.downcalls[key] = m
	}
	return int64(arena.PtrTo(m)), nil
}

// plan pairs the method's parameters with C's.
func (d downcall) plan(sources []cabi.Source) *cabi.Downcall {
	plan := &cabi.Downcall{Results: d.results, ErrnoLocation: process.c.errnoLocation, LastError: process.c.lastError}
	for _, to := range d.arguments {
		from := sources[0]
		if sources = sources[1:]; from.Form == cabi.Handle {
			from.Form, from.Extra, sources = cabi.Inside, sources[0].At, sources[1:]
		}
		switch to {
		case cabi.Location{Class: cabi.Placeholder, Index: targetAddress}:
			plan.Function = from
		case cabi.Location{Class: cabi.Placeholder, Index: returnBuffer}:
			plan.Buffer = from
		case cabi.Location{Class: cabi.Placeholder, Index: capturedState}:
			plan.Errno = from
		default:
			plan.Arguments = append(plan.Arguments, cabi.Move{From: from, To: to})
		}
	}
	return plan
}

func (b *Bridge) newDowncall(e *binding.Env, d downcall) (*object.Method, error) {
	var inFrame, inBlock []cabi.Source
	for _, source := range slotSources(d.descriptor, 0) {
		inFrame, inBlock = append(inFrame, source), append(inBlock, cabi.Source{Form: source.Form, At: int32(len(inBlock)) * object.SlotSize})
	}
	m := e.Resolver.NewDowncall(e.Thread, d.descriptor)
	if !d.critical {
		_, err := b.bind(e, m, 0, d.plan(inFrame))
		return m, err
	}
	stub, err := b.stubFor(e, d.plan(inFrame))
	if err != nil {
		return nil, err
	}
	e.Natives.NewLink(&binding.Function{Call: func(e *binding.Env, first frame.Address) error {
		c := &b.envOf(e).system.call
		c.Slots, c.Base = uintptr(first), e.Base
		cabi.Invoke(stub, c)
		e.Result = resultOf(c, m.Kind)
		return nil
	}}).Give(m, 0)
	if cabi.HasLeaves && len(inBlock) <= thread.MaxCompiledArguments {
		m.CompiledEntry, err = publish(e, func(g *stubs.Generator) { emitCritical(g, m, d.plan(inBlock)) })
	}
	return m, err
}

// emitCritical writes the entry through which compiled code calls a critical function. Such a function is short and
// does not call back, so Go need not know: it runs on the Java stack, unless that is short of room.
func emitCritical(g *stubs.Generator, m *object.Method, plan *cabi.Downcall) {
	const stackForC = 256 << 10
	cramped := g.NewLabel()
	g.LoadAddress(masm.S64, masm.Tos, masm.At(masm.SP, -stackForC))
	g.Branch(masm.Below, masm.S64, masm.Tos, masm.At(masm.Thread, unsafe.Offsetof(thread.Block{}.ZoneLimit)), cramped)
	for i, r := range stubs.ArgumentRegisters() {
		if i < int(m.ArgCount) {
			g.Move(masm.S64, stubs.Outgoing(i), r)
		}
	}
	plan.EmitInPlace(g.Assembler, stubs.Outgoing(0))
	if m.Kind == classfile.Int {
		g.Move(masm.S32, masm.Tos, masm.Tos)
	}
	g.Return()

	g.Bind(cramped)
	g.LoadAddress(masm.S64, masm.Tos, masm.At(masm.Base, uint32(g.Globals.Adapter)))
	g.JumpTo(masm.Tos)
}

// linkToNative gives one of MethodHandle's linkers its body, which passes the call on by the last argument.
func linkToNative(e *binding.Env, linker *object.Method) *binding.Function {
	last := object.SlotSize - int(linker.ArgBytes)
	function := &binding.Function{Call: func(e *binding.Env, first frame.Address) error {
		entryPoint := frame.At[object.Ref](first.Plus(last)).In(e.Range())
		return e.Natives.Linked(binding.Link(link.Downcall(e.Thread, entryPoint).Native)).Call(e, first)
	}}
	e.Natives.NewLink(function).Give(linker, 0)
	return function
}
