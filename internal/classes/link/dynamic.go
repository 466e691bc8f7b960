package link

// The JDK's java.lang.invoke does the work of invokedynamic and of method handles. For each call site it hands back
// an ordinary static method, and an appendix to pass as that method's last argument. Those methods bottom out in five
// linkers, invokeBasic and linkTo*, whose machine code jumps to the method that an object names. A linker takes any
// arguments, so the VM makes a copy of it for each descriptor, with all references erased to Object.

import (
	"strings"

	"github.com/bromovm/bromo/internal/classes/layout"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const object5 = "Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"

// Target is what a dynamic call site calls.
type Target struct {
	Method   arena.Ptr[object.Method]
	Appendix object.Cell // zero if the method takes none
}

// polymorphicMethod returns owner's signature-polymorphic method of that name (JVMS 2.9.3), or nil.
func polymorphicMethod(owner *object.Class, name string) *object.Method {
	for c := owner; c != nil && strings.HasPrefix(c.Name(), "java/lang/invoke/"); c = c.Super.Get() {
		if c.Name() != "java/lang/invoke/MethodHandle" && c.Name() != "java/lang/invoke/VarHandle" {
			continue
		}
		methods := c.Methods.Get()
		for i := range methods {
			if m := &methods[i]; m.IsNative() && m.Flags.Has(classfile.Varargs) && m.Name() == name {
				return m
			}
		}
	}
	return nil
}

// NeedsAdapter reports whether m is a signature-polymorphic method as it was declared. Resolution yields one only
// where LinkInvocation must link the call.
func NeedsAdapter(m *object.Method) bool {
	return m.IsNative() && polymorphicMethod(m.Class(), m.Name()) == m.Current()
}

// specialize returns a linker's copy for a descriptor. Any other polymorphic method stays as it is.
func (r *Resolver) specialize(t *thread.Thread, generic *object.Method, descriptor string) *object.Method {
	name := generic.Name()
	if name != "invokeBasic" && !strings.HasPrefix(name, "linkTo") {
		return generic
	}
	erased := "("
	for p := range classfile.Parameters(descriptor) {
		erased += erase(p)
	}
	erased += ")" + erase(classfile.Result(descriptor))

	r.mu.Lock()
	defer r.mu.Unlock()
	if m := t.Globals.Linkers.Get(name + erased); m != 0 {
		return m.In(t.Range())
	}
	a, boot := t.Heap().Arena(), r.Loaders.Boot()
	m := arena.Make[object.Method](a, &boot.Space)
	m.Member = generic.Member
	m.DescriptorText, m.Attributes = a.CopyText(&boot.Space, erased), 0
	m.Flags = m.Flags&^classfile.Varargs | classfile.Final | classfile.Synthetic
	m.Marks |= object.Polymorphic | object.HiddenFrame
	layout.Builder{Arena: a, Loader: boot}.Describe(m)
	t.Globals.Linkers.Put(a, &boot.Space, name+erased, arena.PtrTo(m))
	return m
}

// NewDowncall makes a native method that stands for one way to call C. It is linkToNative, less the entry point.
func (r *Resolver) NewDowncall(t *thread.Thread, descriptor string) *object.Method {
	r.mu.Lock()
	defer r.mu.Unlock()
	a, boot := t.Heap().Arena(), r.Loaders.Boot()
	m := arena.Make[object.Method](a, &boot.Space)
	m.Member = polymorphicMethod(t.Globals.Classes.MethodHandle.Get(), "linkToNative").Member
	m.DescriptorText, m.Attributes = a.CopyText(&boot.Space, descriptor), 0
	m.Flags = m.Flags&^classfile.Varargs | classfile.Final | classfile.Synthetic
	m.Marks |= object.HiddenFrame
	layout.Builder{Arena: a, Loader: boot}.Describe(m)
	return m
}

// Downcall is the method from NewDowncall that a NativeEntryPoint stands for.
func Downcall(t *thread.Thread, entryPoint object.Object) *object.Method {
	return arena.Ptr[object.Method](object.GetField[int64](entryPoint, known.NativeEntryPointStub)).In(t.Range())
}

func erase(descriptor string) string {
	switch classfile.KindOf(descriptor) {
	case classfile.Reference:
		return "Ljava/lang/Object;"
	case classfile.Boolean, classfile.Byte, classfile.Char, classfile.Short:
		return "I"
	default:
		return descriptor
	}
}

func (r *Resolver) callNatives(t *thread.Thread, name, descriptor string, args ...object.Value) (object.Handle, error) {
	natives, err := r.Loaders.LoadBoot(t, "java/lang/invoke/MethodHandleNatives")
	if err != nil {
		return object.Handle{}, err
	}
	if err := t.HoldCancel(); err != nil {
		return object.Handle{}, err
	}
	defer t.ResumeCancel()
	result, err := r.Java.CallStatic(t, natives, name, descriptor, args...)
	return result.Handle, err
}

// nameAndType makes the two objects by which the JDK knows a member or a call site.
func (r *Resolver) nameAndType(t *thread.Thread, c *object.Class, name, descriptor string) (_, _ object.Value, err error) {
	typ, err := r.TypeOf(t, c, descriptor)
	if err != nil {
		return object.Value{}, object.Value{}, err
	}
	text, err := t.Keep(t.Intern(name))
	return text.Value(), typ.Value(), err
}

// memberArguments describes a member constant as caller, reference kind, class, name and type.
func (r *Resolver) memberArguments(t *thread.Thread, v *object.Version, kind classfile.RefKind, index classfile.Index) ([]object.Value, error) {
	class, name, descriptor := v.Pool().Member(index)
	owner, err := r.ResolveClass(t, v, class)
	if err == nil && kind >= classfile.RefInvokeVirtual {
		err = CheckReferenceKind(owner, v.Pool().Tag(index) == classfile.TagInterfaceMethodref)
	}
	if err != nil {
		return nil, err
	}
	text, typ, err := r.nameAndType(t, v.Class(), name, descriptor)
	return []object.Value{v.Class().Mirror().Value(), object.Int(int32(kind)), owner.Mirror().Value(), text, typ}, err
}

const memberParameters = "Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"

func (r *Resolver) makeMethodHandle(t *thread.Thread, v *object.Version, index classfile.Index) (object.Handle, error) {
	kind, member := v.Pool().MethodHandle(index)
	args, err := r.memberArguments(t, v, kind, member)
	if err != nil {
		return object.Handle{}, err
	}
	return r.callNatives(t, "linkMethodHandleConstant", "("+memberParameters+")Ljava/lang/invoke/MethodHandle;", args...)
}

// bootstrapArguments describes a Dynamic or InvokeDynamic constant as caller, bootstrap method, name, type and
// static arguments.
func (r *Resolver) bootstrapArguments(t *thread.Thread, v *object.Version, index classfile.Index) ([]object.Value, error) {
	number, name, descriptor := v.Pool().Dynamic(index)
	method, indexes := v.Pool().Bootstrap(v.Attributes, number)
	bootstrap, err := r.ResolveConstant(t, v, method)
	if err != nil {
		return nil, err
	}
	text, typ, err := r.nameAndType(t, v.Class(), name, descriptor)
	if err != nil {
		return nil, err
	}
	statics := make([]object.Handle, len(indexes))
	for i, static := range indexes {
		cell, err := r.ResolveConstant(t, v, static)
		if err != nil {
			return nil, err
		}
		statics[i] = cell.In(t.Range())
	}
	// The JDK takes null for no arguments, and a lone one as it is if that cannot be mistaken.
	var info object.Handle
	if len(statics) == 1 && !statics[0].IsNull() && !statics[0].Class().IsArray() {
		info = statics[0]
	} else if len(statics) > 0 {
		info, err = t.Keep(r.NewArrayOf(t, t.Globals.Classes.Object.Get(), statics))
	}
	return []object.Value{v.Class().Mirror().Value(), bootstrap.In(t.Range()).Value(), text, typ, info.Value()}, err
}

// LinkCallSite links one invokedynamic instruction of v. The caller remembers the outcome: see Once.
func (r *Resolver) LinkCallSite(t *thread.Thread, v *object.Version, index classfile.Index) (arena.Ptr[Target], error) {
	args, err := r.bootstrapArguments(t, v, index)
	var target arena.Ptr[Target]
	if err == nil {
		target, err = r.linkTarget(t, v.Class(), "linkCallSite", object5, args)
	}
	if err != nil && !throw.IsUnwind(err) && !throw.Is(err, "java/lang/Error") {
		err = throw.New(throw.BootstrapMethod, "call site initialization exception").CausedBy(err)
	}
	return target, err
}

// LinkInvocation links a call of a method that NeedsAdapter, such as MethodHandle.invokeExact.
func (r *Resolver) LinkInvocation(t *thread.Thread, v *object.Version, index classfile.Index) (arena.Ptr[Target], error) {
	args, err := r.memberArguments(t, v, classfile.RefInvokeVirtual, index)
	if err != nil {
		return 0, err
	}
	return r.linkTarget(t, v.Class(), "linkMethod", memberParameters, args)
}

func (r *Resolver) linkTarget(t *thread.Thread, c *object.Class, name, parameters string, args []object.Value) (arena.Ptr[Target], error) {
	appendix, err := t.Keep(r.NewArrayOf(t, t.Globals.Classes.Object.Get(), []object.Handle{{}}))
	if err != nil {
		return 0, err
	}
	member, err := r.callNatives(t, name, "("+parameters+"[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;", append(args, appendix.Value())...)
	if err != nil {
		return 0, err
	}
	m, l := MemberMethod(t, member.Get()), c.Loader.Get()
	if err := r.Initialize(t, m.Class()); err != nil {
		return 0, err
	}
	target := arena.Make[Target](t.Heap().Arena(), &l.Space)
	target.Method = arena.PtrTo(m)
	t.Heap().NewCell(l, m.Class().Mirror().Get()) // the adapter is a hidden class, and nothing else may hold it
	if extra := appendix.Get().Element(0); !extra.IsNull() {
		target.Appendix = t.Heap().NewCell(l, extra)
	}
	return arena.PtrTo(target), nil
}

// MemberMethod is the method that a resolved java.lang.invoke.MemberName stands for, or nil.
func MemberMethod(t *thread.Thread, member object.Object) *object.Method {
	resolved := member.Object(t.Globals.Offsets.MemberMethod)
	if resolved.IsNull() {
		return nil
	}
	return object.Metadata[object.Method](resolved, t.Globals.Offsets.MethodTarget)
}

// NewResolvedMethodName makes the object by which the JDK refers to a method, and keeps its class loaded.
func (r *Resolver) NewResolvedMethodName(t *thread.Thread, m *object.Method) (object.Object, error) {
	class, err := r.Loaders.LoadBoot(t, "java/lang/invoke/ResolvedMethodName")
	if err != nil {
		return object.Object{}, err
	}
	name, err := t.NewInstance(class)
	if err == nil {
		object.SetMetadata(name, t.Globals.Offsets.MethodTarget, m)
		name.SetField(known.ResolvedMethodNameVmholder, m.Class().Mirror().Get())
	}
	return name, err
}
