package ffi

// Native methods whose bodies are in C.

import (
	"fmt"
	"iter"
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// nativeCall is all that a call needs to know. Methods that agree in it share a body.
type nativeCall struct {
	function, stub uintptr
	mirror         object.Cell // of a static method's class
	argumentBytes  uint32
	result         classfile.Kind
	synchronized   bool
}

// nativeBody makes the call in two ways.
type nativeBody struct {
	link    binding.Link
	wrapper arena.Code
}

// creditPerCall is how many routines of a thread beside C cost as much as one call of C saves.
const creditPerCall = 2

// Find implements binding.Foreign.
func (b *Bridge) Find(e *binding.Env, m *object.Method) (*binding.Function, error) {
	if b.vm.Load() == nil {
		return nil, nil
	}
	if m.Is(object.Polymorphic) {
		return linkToNative(e, m), nil
	}
	short := "Java_" + mangle(m.Class().Name()) + "_" + mangle(e.Natives.Unwrapped(m).Name())
	parameters, _, _ := strings.Cut(m.Descriptor()[1:], ")")
	for _, symbol := range []string{short, short + "__" + mangle(parameters)} {
		function, err := findNative(e, m, symbol)
		if err != nil {
			return nil, err
		}
		if function != 0 {
			return b.bind(e, m, function, movesOf(m))
		}
	}
	return nil, nil
}

// mangle spells a name as it stands in a C function's.
func mangle(name string) string {
	var spelled strings.Builder
	for _, c := range mutf8.Decode(name) {
		switch escape := strings.IndexRune("_;[", rune(c)); {
		case c == '/':
			spelled.WriteByte('_')
		case escape >= 0:
			fmt.Fprintf(&spelled, "_%d", escape+1)
		case 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9':
			spelled.WriteByte(byte(c))
		default:
			fmt.Fprintf(&spelled, "_0%04x", c)
		}
	}
	return spelled.String()
}

// findNative has the JDK search the libraries of a method's class loader.
func findNative(e *binding.Env, m *object.Method, symbol string) (uintptr, error) {
	const classLoader, text = "Ljava/lang/ClassLoader;", "Ljava/lang/String;"
	entry, err := e.Keep(e.NewString(symbol))
	if err != nil {
		return 0, err
	}
	name, err := e.Keep(e.Intern(m.Name()))
	if err != nil {
		return 0, err
	}
	owner := m.Class().DefiningLoader().Object().Value()
	descriptor, arguments := "("+classLoader+"Ljava/lang/Class;"+text+text+")J", []object.Value{owner, m.Class().Mirror().Value(), entry.Value(), name.Value()}
	if e.Globals.JDK == known.JDK21 {
		descriptor, arguments = "("+classLoader+text+")J", []object.Value{owner, entry.Value()}
	}
	address, err := e.CallStatic("java/lang/ClassLoader", "findNative", descriptor, arguments...)
	return uintptr(address.Long()), err
}

// bind makes a C function a method's body.
func (b *Bridge) bind(e *binding.Env, m *object.Method, function uintptr, moves *cabi.Downcall) (_ *binding.Function, err error) {
	n := &nativeCall{function: function, argumentBytes: m.ArgBytes, result: m.Kind, synchronized: m.Flags.Has(classfile.Synchronized)}
	if m.IsStatic() {
		n.mirror = m.Class().MirrorCell
	}
	if n.stub, err = b.stubFor(e, moves); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	body, found := b.bodies[*n]
	if !found {
		if !b.checked {
			body.wrapper, _ = publish(e, func(g *stubs.Generator) { wrapper{g, n}.emit() }) // with no room for one, Go makes every call
		}
		body.link = e.Natives.NewLink(&binding.Function{Call: func(e *binding.Env, first frame.Address) error { return n.call(b.envOf(e), first) }})
		b.bodies[*n] = body
	}
	body.link.Give(m, body.wrapper)
	return e.Natives.Linked(body.link), nil
}

// slotSources finds each parameter of a descriptor in an interpreted frame, from the slot at some offset down.
func slotSources(descriptor string, at int32) iter.Seq2[classfile.Kind, cabi.Source] {
	return func(yield func(classfile.Kind, cabi.Source) bool) {
		for parameter := range classfile.Parameters(descriptor) {
			kind := classfile.KindOf(parameter)
			at -= int32(kind.Slots()) * object.SlotSize
			if !yield(kind, cabi.Source{Form: formOf(kind), At: at + object.SlotSize}) {
				return
			}
		}
	}
}

func formOf(kind classfile.Kind) cabi.Form {
	switch kind {
	case classfile.Reference:
		return cabi.Handle
	case classfile.Long, classfile.Double:
		return cabi.Bits
	default:
		return cabi.Int
	}
}

// movesOf describes the stub that passes the JNIEnv, the receiver or the class, and the arguments.
func movesOf(m *object.Method) *cabi.Downcall {
	var d cabi.Downcall
	var next cabi.Assigner
	pass := func(kind classfile.Kind, from cabi.Source) {
		d.Arguments = append(d.Arguments, cabi.Move{From: from, To: next.Next(isFloat(kind))})
	}
	pass(classfile.Long, cabi.Source{Form: cabi.Word, At: 0})
	first := int32(0)
	if m.IsStatic() {
		pass(classfile.Reference, cabi.Source{Form: cabi.Word, At: 1})
	} else {
		pass(classfile.Reference, cabi.Source{Form: cabi.Handle})
		first = -object.SlotSize
	}
	for kind, source := range slotSources(m.Descriptor(), first) {
		pass(kind, source)
	}
	return &d
}

// stubFor generates a stub, unless the VM has one that does the same.
func (b *Bridge) stubFor(e *binding.Env, d *cabi.Downcall) (uintptr, error) {
	key := fmt.Sprint(*d)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stubs[key] == 0 {
		code, err := publish(e, func(g *stubs.Generator) { d.Emit(g.Assembler) })
		if err != nil {
			return 0, err
		}
		b.stubs[key] = code.Address(e.Range())
	}
	return b.stubs[key], nil
}

func (n *nativeCall) call(x *env, first frame.Address) error {
	t, c, visit := x.Thread, &x.system.call, x.begin()
	c.Function, c.Slots = n.function, uintptr(first)
	c.Words[0], c.Words[1] = addressOf(x), t.Base+uintptr(n.mirror)|classKind
	t.CreditForC += creditPerCall
	t.EnterSafe()
	cabi.Invoke(n.stub, c)
	t.LeaveSafe()
	return x.finish(visit, n.result)
}

// Finish implements binding.Foreign.
func (b *Bridge) Finish(e *binding.Env, m *object.Method) error {
	return b.envOf(e).finish(visit{locals: localFrame{start: int(e.Arguments[0])}}, m.Kind)
}

// finish gives Java the outcome of a call.
func (x *env) finish(v visit, result classfile.Kind) error {
	switch c := &x.system.call; {
	case x.pending != 0:
	case result == classfile.Reference:
		if x.bridge.checked {
			x.checkReference('r', c.Integer)
		}
		x.VMResult = x.object(c.Integer).Ref()
	default:
		x.Result = resultOf(c, result)
	}
	return x.end(v)
}

func resultOf(c *cabi.Call, kind classfile.Kind) uint64 {
	if isFloat(kind) {
		return fromC(kind, c.Vector).Bits
	}
	return fromC(kind, c.Integer).Bits
}

// nativeMethod is JNINativeMethod.
type nativeMethod struct{ name, descriptor, function uintptr }

func registerNatives(x *env, f *cabi.Frame) (uint64, error) {
	c, err := x.class(f.Integers[1])
	if err != nil {
		return 0, err
	}
	for _, given := range sliceAt[nativeMethod](f.Integers[2], int(max(int32(f.Integers[3]), 0))) {
		name, descriptor := cString(given.name), cString(given.descriptor)
		m := link.LookUpMethod(c, name, descriptor)
		switch {
		case m == nil:
			return 0, throw.New(throw.NoSuchMethod, "Method '%s' name or signature does not match", describeMethod(c, name, descriptor))
		case !m.IsNative():
			return 0, throw.New(throw.NoSuchMethod, "Method '%s' is not declared as native", m)
		case given.function == 0:
			binding.Link(0).Give(m, 0)
			continue
		}
		x.warnIfOfJDK(m)
		if _, err := x.bridge.bind(x.Env, m, given.function, movesOf(m)); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// warnIfOfJDK tells of an application that replaces one of the JDK's natives.
func (x *env) warnIfOfJDK(m *object.Method) {
	if !m.Class().Is(object.Trusted) || !m.Class().Module.Get().IsNamed() {
		return
	}
	if caller, _ := x.callersLoader(); caller != m.Class().DefiningLoader() {
		fmt.Fprintf(x.Host.Stdout(), "[warning][jni,resolve] Re-registering of platform native method: %s.%s%s from code in a different classloader\n",
			m.Class(), m.Name(), m.Descriptor())
	}
}

// describeMethod copes with a descriptor that is malformed.
func describeMethod(c *object.Class, name, descriptor string) string {
	if !classfile.ValidMethodDescriptor(descriptor) {
		return c.String() + "." + name + descriptor
	}
	return object.DescribeMethod(c.String()+".", name, descriptor)
}

func unregisterNatives(x *env, f *cabi.Frame) (uint64, error) {
	c, err := x.class(f.Integers[1])
	if err != nil {
		return 0, err
	}
	methods := c.Methods.Get()
	for i := range methods {
		if methods[i].IsNative() {
			binding.Link(0).Give(&methods[i], 0)
		}
	}
	return 0, nil
}
