//go:build linux || darwin || windows

package management

import (
	"slices"
	"strconv"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	flagClass   = "com/sun/management/internal/Flag"
	originClass = "com/sun/management/VMOption$Origin"
)

func bindFlags(r *binding.Registry) {
	c := r.Class(flagClass)
	c.Setup("initialize")
	c.Bind("getInternalFlagCount", "()I", binding.Func0(func(e *binding.Env) (int32, error) { return int32(len(shownFlags(e))), nil }))
	c.Bind("getAllFlagNames", "()["+aString, binding.Func0(func(e *binding.Env) (object.Object, error) {
		return binding.NewArrayOf(e, "java/lang/String", shownFlags(e), func(f vmflags.Flag) (object.Object, error) { return e.NewString(f.Name) })
	}))
	c.Bind("getFlags", "(["+aString+"[L"+flagClass+";I)I", binding.Func3(findFlags))

	c.Bind("setBooleanValue", "("+aString+"Z)V", binding.Proc2(func(e *binding.Env, name object.Handle, on bool) error {
		return setFlag(e, name, strconv.FormatBool(on))
	}))
	c.Bind("setLongValue", "("+aString+"J)V", binding.Proc2(func(e *binding.Env, name object.Handle, n int64) error {
		return setFlag(e, name, strconv.FormatInt(n, 10))
	}))
	c.Bind("setDoubleValue", "("+aString+"D)V", binding.Proc2(func(e *binding.Env, name object.Handle, x float64) error {
		return setFlag(e, name, strconv.FormatFloat(x, 'g', -1, 64))
	}))
	c.Bind("setStringValue", "("+aString+aString+")V", binding.Proc2(func(e *binding.Env, name, text object.Handle) error {
		return setFlag(e, name, text.Text())
	}))
}

func shownFlags(e *binding.Env) []vmflags.Flag {
	return slices.DeleteFunc(slices.Collect(vmflags.All()), func(f vmflags.Flag) bool { return !e.Settings.Flags.Shows(f) })
}

func setFlag(e *binding.Env, name object.Handle, value string) error {
	if e.Host.Guard.Check(policy.ControlVM, "the flag "+name.Text()) != nil {
		return throw.New("java/lang/SecurityException", "the sandbox lets no flag be set")
	}
	f, _ := vmflags.Lookup(name.Text())
	value, ok := f.Canonical(value)
	if f.Class != vmflags.Manageable || !ok {
		return throw.New(throw.IllegalArgument, "%s cannot be set to that value", name.Text())
	}
	e.Settings.Flags.Set(f.Name, value, vmflags.Management)
	return nil
}

// findFlags stores the named flags that exist, or all flags if names is null, and counts them.
func findFlags(e *binding.Env, names, result object.Handle, limit int32) (int32, error) {
	var found []vmflags.Flag
	if names.IsNull() {
		found = shownFlags(e)
	} else {
		for i := range names.Get().Refs() {
			if f, ok := vmflags.Lookup(names.Get().Element(i).Text()); ok && e.Settings.Flags.Shows(f) {
				found = append(found, f)
			}
		}
	}
	if len(found) > int(limit) {
		return 0, throw.Bare(throw.IllegalArgument)
	}
	for i, f := range found {
		made, err := newFlag(e, f)
		if err != nil {
			return 0, err
		}
		result.Get().SetElement(i, made.Get())
	}
	return int32(len(found)), nil
}

func boxFlag(e *binding.Env, f vmflags.Flag) (object.Object, error) {
	switch flags := e.Settings.Flags; f.Kind() {
	case vmflags.Switch:
		return e.Resolver.Box(e.Thread, classfile.Boolean, object.Bool(flags.IsOn(f.Name)))
	case vmflags.Signed, vmflags.Unsigned:
		return e.Resolver.Box(e.Thread, classfile.Long, object.Long(flags.Int(f.Name)))
	case vmflags.Real:
		return e.Resolver.Box(e.Thread, classfile.Double, object.Double(flags.Float(f.Name)))
	default:
		return e.NewString(flags.Get(f.Name).Text)
	}
}

func newFlag(e *binding.Env, f vmflags.Flag) (object.Handle, error) {
	constant := map[vmflags.Origin]string{vmflags.Default: "DEFAULT", vmflags.CommandLine: "VM_CREATION",
		vmflags.Ergonomic: "ERGONOMIC", vmflags.Management: "MANAGEMENT"}[e.Settings.Flags.Get(f.Name).Origin]
	originName, err := e.Keep(e.NewString(constant))
	if err != nil {
		return object.Handle{}, err
	}
	origin, err := e.CallStatic(originClass, "valueOf", "("+aString+")L"+originClass+";", originName.Value())
	if err != nil {
		return object.Handle{}, err
	}
	name, err := e.Keep(e.NewString(f.Name))
	if err != nil {
		return object.Handle{}, err
	}
	value, err := e.Keep(boxFlag(e, f))
	if err != nil {
		return object.Handle{}, err
	}
	manageable := object.Bool(f.Class == vmflags.Manageable) // and so both writable and external
	return e.New(flagClass, "("+aString+"Ljava/lang/Object;ZZL"+originClass+";)V", name.Value(), value.Value(), manageable, manageable, origin)
}
