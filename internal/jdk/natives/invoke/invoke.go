// Package invoke implements MethodHandleNatives: it resolves the JDK's MemberName objects.
//
// A resolved MemberName for a method refers to a ResolvedMethodName, which holds the method's offset. One for a field
// holds the field's offset in the added field vmindex. Package link has the rest of the story.
//
// Reaches: nothing.
package invoke

import (
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/jdk/natives/reflection"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// The bits of MemberName.flags above the modifiers.
const (
	isMethod        = 0x010000
	isConstructor   = 0x020000
	isField         = 0x040000
	callerSensitive = 0x100000
	trustedFinal    = 0x200000
	hiddenMember    = 0x400000
	refKindShift    = 24
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	const name = "Ljava/lang/invoke/MemberName;"
	c := r.Class("java/lang/invoke/MethodHandleNatives")
	c.Setup("registerNatives")
	c.Bind("init", "("+name+"Ljava/lang/Object;)V", binding.Proc2(fromReflection))
	c.Bind("expand", "("+name+")V", binding.Proc1(expand))
	c.Bind("resolve", "("+name+"Ljava/lang/Class;IZ)"+name, binding.Func4(resolve))
	offset := binding.Func1(func(_ *binding.Env, self object.Handle) (int64, error) {
		return int64(object.GetField[int32](self.Get(), known.MemberNameVmindex)), nil
	})
	c.Bind("objectFieldOffset", "("+name+")J", offset)
	c.Bind("staticFieldOffset", "("+name+")J", offset)
	c.Bind("staticFieldBase", "("+name+")Ljava/lang/Object;", binding.Func1(func(_ *binding.Env, self object.Handle) (object.Object, error) {
		return self.Get().Field(known.MemberNameClazz), nil
	}))
	c.Bind("getMemberVMInfo", "("+name+")Ljava/lang/Object;", binding.Func1(vmInfo))
	// The JDK's check of its constants, which runs with -esa, stops at the first that has no name.
	c.Bind("getNamedCon", "(I[Ljava/lang/Object;)I", binding.Func2(func(*binding.Env, int32, object.Handle) (int32, error) { return 0, nil }))
	setTarget := binding.Proc2(func(e *binding.Env, site, target object.Handle) error {
		site.Get().SetField(known.CallSiteTarget, target.Get())
		site.Get().Mark().Or(0) // a full fence
		e.Machine.CallSiteChanged(e, site)
		return nil
	})
	c.Bind("setCallSiteTargetNormal", "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V", setTarget)
	c.Bind("setCallSiteTargetVolatile", "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V", setTarget)

	// Bytecode never calls these as they are declared, so only reflection gets here.
	bindAccessModes(r.Class("java/lang/invoke/VarHandle"))
	for _, method := range []string{"invoke", "invokeExact"} {
		r.Class("java/lang/invoke/MethodHandle").Bind(method, "([Ljava/lang/Object;)Ljava/lang/Object;",
			binding.Func2(func(*binding.Env, object.Handle, object.Handle) (object.Object, error) {
				return object.Object{}, throw.New(throw.UnsupportedOperation, "cannot reflectively invoke MethodHandle")
			}))
	}
}

// bindAccessModes serves reflection. The VM links every other call of these methods itself.
func bindAccessModes(c binding.Binder) {
	const arguments = "([Ljava/lang/Object;)"
	refuse := func() error {
		return throw.New(throw.UnsupportedOperation, "VarHandle access mode methods cannot be invoked reflectively")
	}
	returning := []string{"get", "getVolatile", "getOpaque", "getAcquire"}
	for _, update := range []string{"compareAndExchange", "getAndSet", "getAndAdd", "getAndBitwiseOr", "getAndBitwiseAnd", "getAndBitwiseXor"} {
		returning = append(returning, update, update+"Acquire", update+"Release")
	}
	for _, name := range returning {
		c.Bind(name, arguments+"Ljava/lang/Object;",
			binding.Func2(func(_ *binding.Env, _, _ object.Handle) (object.Object, error) { return object.Object{}, refuse() }))
	}
	for _, name := range []string{"set", "setVolatile", "setOpaque", "setRelease"} {
		c.Bind(name, arguments+"V", binding.Proc2(func(_ *binding.Env, _, _ object.Handle) error { return refuse() }))
	}
	for _, name := range []string{"compareAndSet", "weakCompareAndSet", "weakCompareAndSetPlain", "weakCompareAndSetAcquire", "weakCompareAndSetRelease"} {
		c.Bind(name, arguments+"Z", binding.Func2(func(_ *binding.Env, _, _ object.Handle) (bool, error) { return false, refuse() }))
	}
}

func fromReflection(e *binding.Env, self, target object.Handle) error {
	if target.Class().Name() == "java/lang/reflect/Field" {
		setField(self.Get(), reflection.FieldOf(target.Get()), false)
		return nil
	}
	m := reflection.MethodOf(target.Get())
	if link.NeedsAdapter(m) {
		return nil // the JDK takes a member that stays empty for one of these
	}
	return setMethod(e, self, m.Class(), m, false)
}

func setField(self object.Object, f *object.Field, writes bool) {
	kind := classfile.RefGetField
	if f.IsStatic() {
		kind = classfile.RefGetStatic
	}
	if writes {
		kind += classfile.RefPutField - classfile.RefGetField
	}
	flags := int32(f.Flags) | isField | int32(kind)<<refKindShift
	if f.IsTrustedFinal() {
		flags |= trustedFinal
	}
	object.SetField(self, known.MemberNameFlags, flags)
	object.SetField(self, known.MemberNameVmindex, int32(f.Offset))
	self.SetField(known.MemberNameClazz, f.Class().Mirror().Get())
}

// setMethod resolves self to m, which was found in owner.
func setMethod(e *binding.Env, self object.Handle, owner *object.Class, m *object.Method, special bool) error {
	flags, kind, holder := int32(m.Flags)|isMethod, classfile.RefInvokeVirtual, m.Class()
	switch {
	case m.IsStatic():
		kind = classfile.RefInvokeStatic
	case m.IsConstructor():
		flags, kind = flags&^isMethod|isConstructor, classfile.RefInvokeSpecial
	case special || m.IsFinal():
		kind = classfile.RefInvokeSpecial
	case holder.IsInterface() && owner.IsInterface():
		kind = classfile.RefInvokeInterface
	case holder.IsInterface():
		holder = owner
	}
	if m.Is(object.CallerSensitive) {
		flags |= callerSensitive
	}
	if m.Is(object.HiddenFrame) {
		flags |= hiddenMember
	}
	resolved, err := e.Resolver.NewResolvedMethodName(e.Thread, m)
	if err == nil {
		self.Get().SetObject(e.Globals.Offsets.MemberMethod, resolved)
		object.SetField(self.Get(), known.MemberNameFlags, flags|int32(kind)<<refKindShift)
		self.Get().SetField(known.MemberNameClazz, holder.Mirror().Get())
	}
	return err
}

func resolve(e *binding.Env, self, caller object.Handle, lookupMode int32, speculative bool) (object.Object, error) {
	const trusted, unconditional = -1, 0x20
	from := caller.Mirrored()
	if lookupMode != trusted && lookupMode&unconditional != 0 {
		from = nil // the public lookup stands in no class
	}
	if err := resolveFor(e, self, from); speculative && throw.Is(err, throw.Linkage) {
		return object.Object{}, nil
	} else if err != nil {
		return object.Object{}, err
	}
	return self.Get(), nil
}

func resolveFor(e *binding.Env, self object.Handle, from *object.Class) error {
	o := self.Get()
	if link.MemberMethod(e.Thread, o) != nil {
		return nil
	}
	flags, owner := object.GetField[int32](o, known.MemberNameFlags), o.Field(known.MemberNameClazz).Mirrored()
	kind := classfile.RefKind(flags >> refKindShift & 0xf)
	name, descriptor := mutf8.Encode(o.Field(known.MemberNameName).Chars()), descriptorOf(o.Field(known.MemberNameType))
	if owner.IsPrimitive() {
		return throw.New(throw.NoSuchMethod, "%s.%s", owner, name)
	}
	if err := e.Resolver.Link(e.Thread, owner); err != nil {
		return err
	}
	if flags&isField != 0 {
		f, err := e.Resolver.FindField(e.Thread, nil, owner, name, descriptor) // the JDK checks access itself
		if err == nil && from != nil {
			err = e.Resolver.Constrain(from, owner, &f.Member)
		}
		if err == nil {
			setField(self.Get(), f, kind >= classfile.RefPutField)
		}
		return err
	}

	m, err := e.Resolver.FindMethod(e.Thread, from, owner, name, descriptor)
	switch {
	case err != nil:
		return err
	case link.NeedsAdapter(m) || name == "<clinit>":
		return throw.New(throw.NoSuchMethod, "method resolution failed")
	case kind == classfile.RefInvokeVirtual || kind == classfile.RefInvokeInterface:
		err = link.CheckReferenceKind(owner, kind == classfile.RefInvokeInterface)
	case kind == classfile.RefInvokeSpecial && !m.IsStatic():
		m, err = e.Resolver.SelectSuper(from, owner, m)
	}
	if err == nil {
		err = link.CheckStatic(m, kind == classfile.RefInvokeStatic)
	}
	if err != nil {
		return err
	}
	return setMethod(e, self, owner, m, kind == classfile.RefInvokeSpecial)
}

// descriptorOf takes a MemberName's type: a Class, a MethodType or a descriptor.
func descriptorOf(typ object.Object) string {
	const methodType = "java/lang/invoke/MethodType"
	switch typ.Class().Name() {
	case "java/lang/Class":
		return typ.Mirrored().Descriptor()
	case methodType:
		var descriptor strings.Builder
		parameters := typ.Field(known.MethodTypePtypes)
		for i := range int(parameters.Length()) {
			descriptor.WriteString(parameters.Element(i).Mirrored().Descriptor())
		}
		return "(" + descriptor.String() + ")" + typ.Field(known.MethodTypeRtype).Mirrored().Descriptor()
	default:
		return mutf8.Encode(typ.Chars())
	}
}

// expand fills in what a MemberName that the VM made is missing.
func expand(e *binding.Env, self object.Handle) error {
	m := link.MemberMethod(e.Thread, self.Get())
	if m == nil {
		return throw.New(throw.Internal, "nothing to expand")
	}
	for field, text := range map[known.Field]string{known.MemberNameName: m.Name(), known.MemberNameType: m.Descriptor()} {
		if self.Get().Field(field).IsNull() {
			s, err := e.Intern(text)
			if err != nil {
				return err
			}
			self.Get().SetField(field, s)
		}
	}
	if self.Get().Field(known.MemberNameClazz).IsNull() {
		self.Get().SetField(known.MemberNameClazz, m.Class().Mirror().Get())
	}
	return nil
}

// vmInfo serves the JDK's assertions: an index, negative for a call that selects nothing, and a target.
func vmInfo(e *binding.Env, self object.Handle) (object.Object, error) {
	index, target := int64(object.GetField[int32](self.Get(), known.MemberNameVmindex)), e.Handle(self.Get().Field(known.MemberNameClazz))
	if m := link.MemberMethod(e.Thread, self.Get()); m != nil {
		index, target = object.NoVtableIndex, self
		if kind := classfile.RefKind(object.GetField[int32](self.Get(), known.MemberNameFlags) >> refKindShift & 0xf); kind == classfile.RefInvokeVirtual || kind == classfile.RefInvokeInterface {
			index = int64(m.VtableIndex)
		}
	}
	boxed, err := e.Keep(e.Resolver.Box(e.Thread, classfile.Long, object.Long(index)))
	if err != nil {
		return object.Object{}, err
	}
	return e.Resolver.NewArrayOf(e.Thread, e.Globals.Classes.Object.Get(), []object.Handle{boxed, target})
}
