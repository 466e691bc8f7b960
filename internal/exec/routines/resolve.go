package routines

import (
	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// resolution is the resolving of one instruction.
type resolution struct {
	*Runtime
	site   interp.Site
	caller *object.Method
	from   *object.Class
	op     bytecode.Op
	index  classfile.Index
	// needs is the class that the instruction initializes. While that is still going on, other threads must come
	// here and wait.
	needs *object.Class
}

func (r *Runtime) resolve(f frame.Frame) error {
	m := f.Method()
	instruction, err := bytecode.Decode(m.Code().Bytes, f.BCI())
	if err != nil {
		return err
	}
	x := r.resolutionOf(m, r.code.Interpreter.Site(m, f.Word()), &instruction)
	quick, err := x.quickForm()
	if err == nil && x.needs != nil {
		err = r.Resolver.Initialize(r.Thread, x.needs)
	}
	if err == nil {
		x.quicken(quick)
	}
	r.Result = uint64(quick)
	return err
}

func (x *resolution) quicken(quick interp.Op) {
	if x.needs == nil || x.needs.State() == object.Initialized {
		x.site.Quicken(quick)
	} else {
		x.site.QuickenEarly(quick)
	}
}

func (r *Runtime) resolutionOf(m *object.Method, site interp.Site, instruction *bytecode.Instruction) resolution {
	return resolution{Runtime: r, site: site, caller: m, from: m.Class(), op: instruction.Op, index: classfile.Index(instruction.Index)}
}

// quickForm stores the instruction's operands, and returns the operation that uses them.
func (x *resolution) quickForm() (interp.Op, error) {
	switch x.op {
	case bytecode.Ldc, bytecode.Ldc2W:
		return x.constant()
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield:
		return x.field()
	case bytecode.Invokedynamic:
		_, _, descriptor := x.caller.Pool().Dynamic(x.index)
		return x.target(interp.CallDynamic, descriptor, x.Resolver.LinkCallSite)
	case bytecode.Invokevirtual, bytecode.Invokespecial, bytecode.Invokestatic, bytecode.Invokeinterface:
		return x.call()
	default:
		return x.withClass()
	}
}

func (x *resolution) constant() (interp.Op, error) {
	cell, err := x.Resolver.ResolveConstant(x.Thread, x.caller.Version(), x.index)
	if err != nil {
		return 0, err
	}
	if kind := x.caller.Pool().ConstantKind(x.index); kind != classfile.Reference {
		value, _ := link.Unbox(cell.In(x.Range()).Get())
		return x.site.Constant(kind, value), nil
	}
	return x.site.Reference(cell), nil
}

func (x *resolution) field() (interp.Op, error) {
	f, err := x.Resolver.ResolveField(x.Thread, x.caller.Version(), x.index)
	if err != nil {
		return 0, err
	}
	static, writes := x.op <= bytecode.Putstatic, x.op == bytecode.Putstatic || x.op == bytecode.Putfield
	kind, initializer := "non-static", "<init>"
	if static {
		kind, initializer, x.needs = "static", "<clinit>", f.Class()
	}
	const strictFinalsFrom = 53
	switch {
	case f.IsStatic() != static:
		return 0, throw.New(throw.IncompatibleClassChange, "Expected %s field %s.%s", kind, f.Class(), f.Name())
	case !writes || !f.Flags.Has(classfile.Final):
	case f.Class() != x.from:
		return 0, throw.New(throw.IllegalAccess, "Update to %s final field %s.%s attempted from a different class (%s) than the field's declaring class",
			kind, f.Class(), f.Name(), x.from)
	case x.caller.Pool().Major() >= strictFinalsFrom && x.caller.Name() != initializer:
		return 0, throw.New(throw.IllegalAccess, "Update to %s final field %s.%s attempted from a different method (%s) than the initializer method %s ",
			kind, f.Class(), f.Name(), x.caller.Name(), initializer)
	}
	return x.site.Field(f, writes), nil
}

func (x *resolution) call() (interp.Op, error) {
	m, err := x.Resolver.ResolveMethod(x.Thread, x.caller.Version(), x.index)
	if err == nil {
		err = link.CheckStatic(m, x.op == bytecode.Invokestatic)
	}
	if err != nil {
		return 0, err
	}
	owner, _, descriptor := x.caller.Pool().Member(x.index)
	switch {
	case link.NeedsAdapter(m):
		return x.target(interp.CallHandle, descriptor, x.Resolver.LinkInvocation)
	case x.op == bytecode.Invokestatic:
		x.needs = m.Class()
		return x.site.Call(interp.CallStatic, m), nil
	default:
		return x.instanceCall(link.Resolved[object.Class](x.caller.Version(), owner), m)
	}
}

func (x *resolution) instanceCall(owner *object.Class, m *object.Method) (_ interp.Op, err error) {
	kind := interp.CallVirtual
	var required *object.Class
	switch {
	case x.op == bytecode.Invokespecial:
		kind = interp.CallDirect
		if x.from.IsInterface() && !m.IsConstructor() {
			required = x.from
		}
		if err := x.checkReceiver(m, required); err != nil { // before any error of the selection
			return 0, err
		}
		m, err = x.Resolver.SelectSuper(x.from, owner, m)
	case m.IsFinal():
		kind = interp.CallDirect
	case m.Class().IsInterface():
		kind = interp.CallInterface
	}
	if err != nil {
		return 0, err
	}
	if x.op == bytecode.Invokeinterface && (kind != interp.CallInterface || m.Class() != owner) {
		required = owner
	}
	if required != nil {
		return x.site.CheckedCall(kind, m, required), nil
	}
	return x.site.Call(kind, m), nil
}

func (x *resolution) checkReceiver(m *object.Method, required *object.Class) error {
	if required == nil {
		return nil
	}
	f := x.LastFrame()
	receiver := f.Handle(f.Peek(m.ArgSlots() - 1))
	if receiver.IsNull() || receiver.Get().IsInstanceOf(required) {
		return nil
	}
	return wrongReceiver(f, receiver.Class(), required)
}

// wrongReceiver is the error of the call at which a frame stands, whose receiver lacks an interface.
func wrongReceiver(f frame.Frame, class, required *object.Class) error {
	if isAt(f, bytecode.Invokespecial) {
		return throw.New(throw.IllegalAccess, "Receiver class %s must be the current class or a subtype of interface %s", class, required)
	}
	return link.NotImplementedError(class, required)
}

func (x *resolution) target(kind interp.CallKind, descriptor string,
	linkSite func(*thread.Thread, *object.Version, classfile.Index) (arena.Ptr[link.Target], error)) (interp.Op, error) {
	_, err := link.Once(x.Resolver, x.Thread, x.from, x.site.TargetWord(), func() (arena.Ptr[link.Target], error) {
		return linkSite(x.Thread, x.caller.Version(), x.index)
	})
	return x.site.CallTarget(kind, descriptor), err
}

func (x *resolution) withClass() (interp.Op, error) {
	c, err := x.Resolver.ResolveClass(x.Thread, x.caller.Version(), x.index)
	if err == nil && x.op == bytecode.Anewarray {
		c, err = x.Loaders.ArrayOf(x.Thread, c)
	}
	switch {
	case err != nil:
		return 0, err
	case x.op == bytecode.Anewarray:
		return x.site.NewArray(c), nil
	case x.op != bytecode.New:
		return x.site.WithClass(x.op, c), nil
	case c.Flags.Has(classfile.Abstract | classfile.Interface):
		return 0, throw.New(throw.Instantiation, "%s", c)
	case c.Shape == object.MirrorShape: // it would have no class to stand for
		return 0, throw.New(throw.IllegalAccess, "%s", c)
	default:
		x.needs = c
		return x.site.New(c), nil
	}
}
