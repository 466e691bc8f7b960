package routines

// An application's snapshot has done ahead of time what an earlier run did to its methods: they are translated, and those
// instructions are resolved whose outcome is sure and has no effect. So nothing here loads or initializes a class,
// interns a string, or imposes a constraint, and an instruction that would fail is left to do so when it runs.

import (
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Foresight is what is known of a class before it runs.
type Foresight struct {
	// WasResolved reports whether an earlier run resolved a constant.
	WasResolved func(classfile.Index) bool
	// IsSettled reports whether a loaded class is the one that its name will mean to this one.
	IsSettled func(*object.Class) bool
}

// Anticipate prepares a method of a class that has been verified. No other thread may be using the class.
func Anticipate(e *binding.Env, m *object.Method, f Foresight) error {
	r := e.Runtime.(*Runtime)
	in, code := r.code.Interpreter, m.Code().Bytes
	if err := in.Prepare(m); err != nil || !in.HasTranslated(m) {
		return err
	}
	var instruction bytecode.Instruction
	for bci := 0; bci < len(code); bci = instruction.Next {
		if err := instruction.Decode(code, bci); err != nil {
			return err
		}
		x := r.resolutionOf(m, in.SiteAt(m, bci), &instruction)
		if x.isForeseeable(f) && !x.site.HasRun() {
			x.anticipate()
		}
	}
	return nil
}

func (x *resolution) anticipate() {
	quick, err := x.quickForm()
	if err != nil {
		link.ForgetFailures(x.caller.Version())
	} else if x.needs == nil || x.needs.State() == object.Initialized {
		x.site.Quicken(quick)
	}
}

func (x *resolution) isForeseeable(f Foresight) bool {
	switch op := x.op; {
	case op == bytecode.New || op == bytecode.Checkcast || op == bytecode.Instanceof:
		return f.WasResolved(x.index) && x.settledClass(f, x.index) != nil
	case op < bytecode.Getstatic || op > bytecode.Invokeinterface:
		return false
	case op == bytecode.Invokespecial && x.from.IsInterface(): // it looks at its receiver
		return false
	default:
		return f.WasResolved(x.index) && x.isPlainMember(f)
	}
}

// settledClass returns nil unless a constant is sure to resolve to a class that is there.
func (x *resolution) settledClass(f Foresight, index classfile.Index) *object.Class {
	name, l := x.caller.Pool().ClassName(index), x.from.DefiningLoader()
	if strings.HasPrefix(name, "java/") && x.Loaders.Loaded(l, name) == nil {
		l = x.Loaders.Boot()
	}
	if c := x.Loaders.Loaded(l, name); c != nil && f.IsSettled(c) {
		return c
	}
	return nil
}

// isPlainMember reports whether a field or a method can be resolved with no look at a nest, and no constraint.
func (x *resolution) isPlainMember(f Foresight) bool {
	class, name, descriptor := x.caller.Pool().Member(x.index)
	owner := x.settledClass(f, class)
	if owner == nil {
		return false
	}
	var member *object.Member
	if x.op <= bytecode.Putfield {
		if field := link.LookUpField(owner, name, descriptor); field != nil {
			member, descriptor = &field.Member, "()"+descriptor
		}
	} else if m := link.LookUpMethod(owner, name, descriptor); m != nil && !m.Is(object.Polymorphic) {
		member = &m.Member
	}
	if member == nil {
		return false
	}
	holder := member.Class()
	return (holder == x.from || !member.Flags.Has(classfile.Private)) && (holder.DefiningLoader() == x.from.DefiningLoader() || !loader.CanDisagreeOn(descriptor))
}
