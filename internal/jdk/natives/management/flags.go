//go:build linux

package management

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jdk/natives/trace"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	flagClass   = "com/sun/management/internal/Flag"
	originClass = "com/sun/management/VMOption$Origin"
)

// flag is one of HotSpot's flags that has a meaning in Bromo. Libraries read them to size objects and caches.
type flag struct {
	name  string
	kind  classfile.Kind
	value object.Value
	short string // the other way to set it, if any
}

func flags(e *binding.Env) []flag {
	return []flag{
		{"UseCompressedOops", classfile.Boolean, object.Bool(object.RefSize == 4), ""},
		{"UseCompressedClassPointers", classfile.Boolean, object.Bool(object.HeaderSize-object.ClassOffset == 4), ""},
		{"ObjectAlignmentInBytes", classfile.Long, object.Long(1 << object.RefShift), ""},
		{"MaxHeapSize", classfile.Long, object.Long(int64(e.Heap().Total().Max)), "-Xmx"},
		{"ThreadStackSize", classfile.Long, object.Long(int64(e.Settings.StackSize >> 10)), "-Xss"},
		{"MaxJavaStackTraceDepth", classfile.Long, object.Long(trace.MaxDepth), ""},
	}
}

func bindFlags(r *binding.Registry) {
	c := r.Class(flagClass)
	c.Setup("initialize")
	c.Bind("getInternalFlagCount", "()I", binding.Func0(func(e *binding.Env) (int32, error) { return int32(len(flags(e))), nil }))
	c.Bind("getAllFlagNames", "()["+aString, binding.Func0(func(e *binding.Env) (object.Object, error) {
		return binding.NewArrayOf(e, "java/lang/String", flags(e), func(f flag) (object.Object, error) { return e.Intern(f.name) })
	}))
	c.Bind("getFlags", "(["+aString+"[L"+flagClass+";I)I", binding.Func3(findFlags))
}

// findFlags stores the named flags that exist, or all flags if names is null, and counts them.
func findFlags(e *binding.Env, names, result object.Handle, limit int32) (int32, error) {
	found := flags(e)
	if !names.IsNull() {
		var wanted []string
		for i := range names.Get().Refs() {
			wanted = append(wanted, names.Get().Element(i).Text())
		}
		found = slices.DeleteFunc(found, func(f flag) bool { return !slices.Contains(wanted, f.name) })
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

func (f flag) origin(arguments []string) string {
	for _, argument := range arguments {
		if strings.HasPrefix(argument, "-XX:"+f.name+"=") || f.short != "" && strings.HasPrefix(argument, f.short) {
			return "VM_CREATION"
		}
	}
	return "DEFAULT"
}

func newFlag(e *binding.Env, f flag) (object.Handle, error) {
	origins, err := e.Class(originClass)
	if err != nil {
		return object.Handle{}, err
	}
	origin := e.Handle(origins.Mirror().Get().Object(origins.FieldOffset(originClass, f.origin(e.Settings.Arguments))))
	name, err := e.Keep(e.Intern(f.name))
	if err != nil {
		return object.Handle{}, err
	}
	value, err := e.Keep(e.Resolver.Box(e.Thread, f.kind, f.value))
	if err != nil {
		return object.Handle{}, err
	}
	const writable, external = false, false
	return e.New(flagClass, "("+aString+"Ljava/lang/Object;ZZL"+originClass+";)V",
		name.Value(), value.Value(), object.Bool(writable), object.Bool(external), origin.Value())
}
