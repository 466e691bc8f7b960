package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// CheckClassAccess fails unless from may name the class to.
func (r *Resolver) CheckClassAccess(from, to *object.Class) error {
	if denial := r.Loaders.Denial(from, to); denial != "" && !loader.IsOfReflection(from.DefiningLoader()) {
		return throw.New(throw.IllegalAccess, "%s", denial)
	}
	return nil
}

// checkMember applies access control (JVMS 5.4.4) and the loading constraints to a member that from found in owner.
// A nil from is the VM, which may use anything.
func (r *Resolver) checkMember(t *thread.Thread, from, owner *object.Class, m *object.Member) error {
	if from == nil {
		return nil
	}
	allowed, err := r.canAccess(t, from, owner, m)
	if err != nil {
		return err
	}
	if allowed || loader.IsOfReflection(from.DefiningLoader()) {
		return r.Constrain(from, owner, m)
	}
	var modifiers string
	for _, modifier := range []struct {
		flag classfile.Flags
		name string
	}{{classfile.Abstract, "abstract "}, {classfile.Protected, "protected "}, {classfile.Private, "private "}} {
		if m.Flags.Has(modifier.flag) {
			modifiers += modifier.name
		}
	}
	what := "field " + m.Class().String() + "." + m.Name()
	if m.Descriptor()[0] == '(' {
		what = "method '" + object.DescribeMethod(m.Class().String()+".", m.Name(), m.Descriptor()) + "'"
	}
	denial := throw.New(throw.IllegalAccess, "class %s tried to access %s%s (%s)", from, modifiers, what, loader.WhereBoth(from, m.Class()))
	if m.Flags.Has(classfile.Private) {
		denial.Message += nestProblems(from, m.Class())
	}
	return denial
}

// nestProblems tells why any of some classes are not in the nests that they claim.
func nestProblems(classes ...*object.Class) string {
	var problems []string
	for _, c := range classes {
		if problem := c.NestProblem.String(); problem != "" {
			problems = append(problems, problem)
		}
	}
	if len(problems) == 0 {
		return ""
	}
	return ", (" + strings.Join(problems, ", ") + ")"
}

func (r *Resolver) canAccess(t *thread.Thread, from, owner *object.Class, m *object.Member) (bool, error) {
	holder := m.Class()
	switch {
	case m.Flags.Has(classfile.Public) || from == holder || owner.IsArray() && m.Name() == "clone":
		return true, nil
	case m.Flags.Has(classfile.Private):
		return r.AreNestmates(t, from, holder)
	case m.Flags.Has(classfile.Protected) && !from.IsInterface() && from.IsSubtypeOf(holder) &&
		(m.IsStatic() || owner.IsSubtypeOf(from) || from.IsSubtypeOf(owner)):
		return true, nil
	default:
		return from.SamePackage(holder), nil
	}
}

// AreNestmates reports whether two classes have the same nest host.
func (r *Resolver) AreNestmates(t *thread.Thread, a, b *object.Class) (bool, error) {
	hostA, err := r.NestHost(t, a)
	if err != nil {
		return false, err
	}
	hostB, err := r.NestHost(t, b)
	return hostA == hostB, err
}

// NestHost returns the host of c's nest. A class whose claim does not hold is its own host.
func (r *Resolver) NestHost(t *thread.Thread, c *object.Class) (*object.Class, error) {
	if host := c.NestHost.Load(); host != nil {
		return host, nil
	}
	host := c
	if index := c.Pool().NestHost(c.Attributes); index != 0 && !c.Is(object.Hidden) {
		claimed, err := r.ResolveClass(t, c.Version(), index)
		if throw.IsUnwind(err) || throw.Is(err, throw.OutOfMemory) || throw.Is(err, throw.StackOverflow) {
			return nil, err
		}
		problem := fmt.Sprintf("Nest host resolution of %s with host %s failed: %v", c, strings.ReplaceAll(c.Pool().ClassName(index), "/", "."), err)
		if err == nil {
			problem = claimProblem(c, claimed)
		}
		if problem == "" {
			host = claimed
		} else {
			c.NestProblem = t.Heap().Arena().CopyText(&c.Loader.Get().Space, problem)
		}
	}
	c.NestHost.Set(host)
	return host, nil
}

// claimProblem tells why c is no member of a host's nest, or is empty if it is one.
func claimProblem(c, host *object.Class) string {
	isListed := func(member classfile.Index) bool { return host.Pool().ClassName(member) == c.Name() }
	var reason string
	switch {
	case !host.SamePackage(c):
		reason = "types are in different packages"
	case host.IsArray():
		reason = "host is not an instance class"
	case !slices.ContainsFunc(host.Pool().NestMembers(host.Attributes), isListed):
		reason = "current type is not listed as a nest member"
	default:
		return ""
	}
	return fmt.Sprintf("Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s", c, loaderOf(c), host, loaderOf(host), reason)
}
