// Package overload chooses among methods of one name as javac does (JLS 15.12.2), on erased types.
//
// Three phases look for applicable methods: by subtyping alone, then with boxing, then with variable arity. The most
// specific method of the first phase that finds any wins. If none does, all three run again with ever looser
// conversions, which stand in for the static types that Go cannot spell.
package overload

import (
	"errors"
	"slices"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Argument is the type of an argument.
type Argument struct {
	// Class is the type. Without one, the argument is like a lambda: Fits says where it may go.
	Class *object.Class
	// Box is the class that boxes a primitive Class.
	Box *object.Class
	// Fits may be nil.
	Fits func(parameter *object.Class) Fit
}

// Fit says how well an argument suits a parameter.
type Fit uint8

// The fits, from the best.
const (
	Exact Fit = iota
	Near
	Loose
	Far
	Never
)

// If is f where a condition holds, and otherwise Never.
func (f Fit) If(condition bool) Fit {
	if condition {
		return f
	}
	return Never
}

// Candidate is a method, with the classes of its parameters.
type Candidate struct {
	Method     *object.Method
	Parameters []*object.Class
}

// Choice is the method to call.
type Choice struct {
	Candidate
	// Spread says that the trailing arguments are the elements of the last parameter.
	Spread bool
}

// The ways in which Choose fails.
var (
	ErrNone      = errors.New("no method fits")
	ErrAmbiguous = errors.New("more than one method fits")
)

type phase struct {
	boxing, spread bool
	worst          Fit
}

// Choose returns the method for the arguments. With ErrAmbiguous it returns the methods that tie.
func Choose(candidates []Candidate, args []Argument) (Choice, []Candidate, error) {
	for worst := range Never {
		for _, p := range []phase{{false, false, worst}, {true, false, worst}, {true, true, worst}} {
			applicable := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !p.applies(c, args) })
			if len(applicable) == 0 {
				continue
			}
			best := slices.DeleteFunc(slices.Clone(applicable), func(c Candidate) bool {
				return slices.ContainsFunc(applicable, func(other Candidate) bool {
					return p.asSpecific(other, c, len(args)) && !p.asSpecific(c, other, len(args))
				})
			})
			if len(best) != 1 {
				return Choice{}, best, ErrAmbiguous
			}
			return Choice{best[0], p.spread}, nil, nil
		}
	}
	return Choice{}, nil, ErrNone
}

// ParameterFor is the class that the argument at an index is converted to.
func (c Choice) ParameterFor(i int) *object.Class {
	if last := len(c.Parameters) - 1; c.Spread && i >= last {
		return c.Parameters[last].Component.Get()
	}
	return c.Parameters[i]
}

// IsVariadic reports whether a call may spread the last parameter.
func (c Candidate) IsVariadic() bool {
	return c.Method.Flags.Has(classfile.Varargs) && len(c.Parameters) > 0 && c.Parameters[len(c.Parameters)-1].IsArray()
}

func (p phase) applies(c Candidate, args []Argument) bool {
	if p.spread && (!c.IsVariadic() || len(args) < len(c.Parameters)-1) || !p.spread && len(args) != len(c.Parameters) {
		return false
	}
	for i, a := range args {
		if !p.converts(a, Choice{c, p.spread}.ParameterFor(i)) {
			return false
		}
	}
	return true
}

func (p phase) converts(a Argument, to *object.Class) bool {
	switch {
	case a.Fits != nil && a.Fits(to) <= p.worst:
		return true
	case a.Class == nil:
		return false
	case a.Class.IsPrimitive() == to.IsPrimitive():
		return isSubtype(a.Class, to)
	case a.Class.IsPrimitive():
		return p.boxing && a.Box.IsSubtypeOf(to)
	default:
		return p.boxing && object.Widens(Unboxed(a.Class), to.Kind)
	}
}

// Unboxed is the kind of primitive that a class boxes, or else Reference.
func Unboxed(c *object.Class) classfile.Kind {
	if c.DefiningLoader().IsBoot() {
		if f := c.DeclaredField("value", ""); f != nil && link.BoxName(f.Kind) == c.Name() {
			return f.Kind
		}
	}
	return classfile.Reference
}

func isSubtype(sub, super *object.Class) bool {
	if sub.IsPrimitive() || super.IsPrimitive() {
		return object.Widens(sub.Kind, super.Kind)
	}
	return sub.IsSubtypeOf(super)
}

// asSpecific reports whether a is at least as specific as b (JLS 15.12.2.5).
func (p phase) asSpecific(a, b Candidate, count int) bool {
	for i := range max(count, len(a.Parameters), len(b.Parameters)) {
		if !isSubtype(Choice{a, p.spread}.ParameterFor(i), Choice{b, p.spread}.ParameterFor(i)) {
			return false
		}
	}
	return true
}
