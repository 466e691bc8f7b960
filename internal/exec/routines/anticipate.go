package routines

// An application's snapshot does ahead of time what an earlier run did to its methods: they are translated, and their
// instructions resolved. Nothing here loads or initializes a class or imposes a constraint, and an instruction that would
// fail is left to do so when it runs.
//
// An instruction may so name a dormant class. Until that wakes it has no instance and is not initialized, so a test for it
// rightly fails, and whatever needs more goes to the resolver, which wakes it. If the name turns out to mean another class,
// Retract undoes those instructions before that class can be seen.

import (
	"iter"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Foresight is what is known of a class before it runs.
type Foresight struct {
	// WasResolved reports whether an earlier run resolved a constant.
	WasResolved func(classfile.Index) bool
	// Application is the loader whose classes are to be dormant.
	Application *object.Loader
}

// Anticipate prepares a method of a class that has been verified. No other thread may be using the class.
func Anticipate(e *binding.Env, m *object.Method, f Foresight) error {
	r := e.Runtime.(*Runtime)
	if err := r.code.Interpreter.Prepare(m); err != nil {
		return err
	}
	for x := range r.resolutions(m) {
		if x.site.HasRun() || !f.WasResolved(x.index) || !x.isForeseeable(f) {
			continue
		}
		if quick, err := x.quickForm(); err != nil {
			link.ForgetFailures(m.Version())
		} else {
			x.quicken(quick)
		}
	}
	return nil
}

// Retract makes a class forget all that it has resolved to dormant classes. The world must be stopped.
func Retract(t *thread.Thread, c *object.Class) {
	r, v := t.Runtime.(*Runtime), &c.First
	var stale []classfile.Index
	isAsleep := func(index classfile.Index) bool {
		named := link.Resolved[object.Class](v, index)
		return named != nil && named.IsDormant()
	}
	for i := range v.Resolved.Get() {
		if class, ok := link.ClassNamedBy(v, classfile.Index(i)); ok && isAsleep(class) {
			stale = append(stale, classfile.Index(i))
		}
	}
	methods := v.Methods.Get()
	for i := 0; stale != nil && i < len(methods); i++ {
		for x := range r.resolutions(&methods[i]) {
			if slices.Contains(stale, x.index) {
				x.site.Unquicken(x.op, x.index)
			}
		}
	}
	for _, index := range stale {
		v.Resolved.Get()[index] = 0
	}
}

// resolutions yields the instructions that need resolving, if a method has been translated.
func (r *Runtime) resolutions(m *object.Method) iter.Seq[resolution] {
	return func(yield func(resolution) bool) {
		for site, instruction := range r.code.Interpreter.Sites(m) {
			if interp.NeedsResolving(instruction, m.Pool()) && !yield(r.resolutionOf(m, site, instruction)) {
				return
			}
		}
	}
}

// looksLikeProperty is true of the strings that must not be interned, which would mean that the JDK has read such a property.
func looksLikeProperty(text string) bool {
	return strings.Contains(strings.Trim(text, "."), ".") && !strings.ContainsAny(text, " /")
}

func (x *resolution) isForeseeable(f Foresight) bool {
	pool := x.caller.Pool()
	switch x.op {
	case bytecode.Invokedynamic, bytecode.Ldc2W:
		return false
	case bytecode.Ldc:
		if pool.Tag(x.index) == classfile.TagString {
			return !looksLikeProperty(pool.String(x.index))
		}
		return pool.Tag(x.index) == classfile.TagClass && x.isSureToBeAwake(f, x.loadedClass(x.index))
	case bytecode.Anewarray, bytecode.Multianewarray: // an array shows its class
		return x.isSureToBeAwake(f, x.loadedClass(x.index))
	case bytecode.New, bytecode.Checkcast, bytecode.Instanceof:
		return x.loadedClass(x.index) != nil
	case bytecode.Invokespecial:
		return !x.from.IsInterface() && x.isPlainMember(f) // an interface's looks at its receiver
	default:
		return x.isPlainMember(f)
	}
}

// loadedClass is the class of a constant, or of its elements, if resolving it would load nothing.
func (x *resolution) loadedClass(index classfile.Index) *object.Class {
	name, l := x.caller.Pool().ClassName(index), x.from.DefiningLoader()
	if element := strings.TrimLeft(name, "["); element != name {
		if element[0] != 'L' {
			return x.Globals.Primitive(classfile.KindOf(element))
		}
		name = element[1 : len(element)-1]
	}
	if strings.HasPrefix(name, "java/") && x.Loaders.Loaded(l, name) == nil {
		l = x.Loaders.Boot()
	}
	return x.Loaders.Loaded(l, name)
}

// isSureToBeAwake reports whether a class will be, whenever the caller's is.
func (x *resolution) isSureToBeAwake(f Foresight, c *object.Class) bool {
	return c != nil && (c.DefiningLoader() != f.Application || x.from.IsSubtypeOf(c))
}

// isPlainMember reports whether a field or a method can be resolved with the help of no third class, and with no constraint.
func (x *resolution) isPlainMember(f Foresight) bool {
	class, name, descriptor := x.caller.Pool().Member(x.index)
	owner := x.loadedClass(class)
	if owner == nil || strings.HasPrefix(x.caller.Pool().ClassName(class), "[") {
		return owner != nil && name == "clone"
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
	switch holder := member.Class(); {
	case member.IsStatic() && holder != owner && !x.isSureToBeAwake(f, owner): // its use would not wake the owner
		return false
	case member.Flags.Has(classfile.Private) && holder != x.from && !claimsHost(x.from, holder) && !claimsHost(holder, x.from):
		return false
	default:
		return holder.DefiningLoader() == x.from.DefiningLoader() || !loader.CanDisagreeOn(descriptor)
	}
}

func claimsHost(c, host *object.Class) bool {
	index := c.Pool().NestHost(c.Attributes)
	return index != 0 && c.Pool().ClassName(index) == host.Name() && host.Pool().NestHost(host.Attributes) == 0
}
