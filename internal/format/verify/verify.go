// Package verify proves that a class's code respects types (JVMS 4.9 and 4.10).
// Generated code trusts that proof, so it is what keeps the host's memory safe.
//
// One abstract interpreter (operands.go, execute.go, members.go) has two drivers.
// From version 50 on, check.go makes one pass and compares its frames with the
// stack maps. For older classes, and version 50 ones that fail that, infer.go
// merges frames along package flow's graph until they settle.
//
// Types are names. A class is loaded only to learn whether one name is
// assignable to a different one, and no more often than HotSpot would.
package verify

import (
	"fmt"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// Environment is what the verifier needs to know of the classes around one.
type Environment interface {
	// Self returns the class being verified.
	Self() Type
	// Hidden reports whether that class is hidden. If so, only its this_class
	// entry names it; anywhere else its name means whatever Load finds.
	Hidden() bool
	// Load finds a class, never an array, through the verified class's loader.
	Load(name string) (Type, error)
}

// Type is a loaded class or interface. Two are the same class if they are ==.
type Type interface {
	// Name returns the internal name.
	Name() string
	// Super returns the superclass, or nil for java/lang/Object.
	Super() Type
	IsInterface() bool
	// InSamePackage reports whether the two share a run-time package.
	InSamePackage(other Type) bool
	// Declared returns the flags of a field or method that this very class declares.
	Declared(name, descriptor string) (classfile.Flags, bool)
}

// Class verifies a class that has passed [classfile.Class.Check]. It returns a
// [*classfile.Error], or an error from env unchanged.
func Class(c *classfile.Class, env Environment) error {
	if c.Major >= classfile.Java6 {
		v := newVerifier(c, env, false)
		if err := v.methods(); err == nil || c.Major > classfile.Java6 || v.final {
			return err
		}
	}
	return newVerifier(c, env, true).methods()
}

// The work that a class may take, in slots compared. Compilers' output stays far
// below it; it stops hostile code from costing frames times locals times handlers.
const (
	baseWork    = 1 << 28
	workPerByte = 256

	// allocationWork is charged for each slot that is kept, so memory is bounded too.
	allocationWork = 16
)

// verifier holds what the methods of a class share. It keeps the first fault,
// after which its functions return harmless values and load nothing.
type verifier struct {
	class     *classfile.Class
	pool      classfile.Pool
	env       Environment
	inferring bool
	typeTable
	protection []protection // by pool index

	method // the one being verified

	work  int64 // left to spend
	err   error
	final bool // err stands even for version 50, which otherwise gets a second chance by inference
}

func newVerifier(c *classfile.Class, env Environment, inferring bool) *verifier {
	v := &verifier{class: c, pool: c.Pool, env: env, inferring: inferring, work: baseWork + workPerByte*int64(len(c.Pool.Data()))}
	v.protection = make([]protection, c.Pool.Len())
	v.initTypes()
	return v
}

func (v *verifier) methods() error {
	for _, m := range v.class.Methods {
		code, ok := v.pool.Code(m.Attributes)
		if !ok {
			continue
		}
		v.begin(m, code)
		if v.err != nil {
			break
		}
		if v.inferring {
			v.inferTypes()
		} else {
			v.checkTypes()
		}
		if v.err != nil {
			break
		}
	}
	return v.err
}

func (v *verifier) spend(work int) {
	v.work -= int64(work)
	if v.work < 0 {
		v.fail("Code is too complex to verify within this VM's limit")
	}
}

// fail records a VerifyError at the current instruction.
func (v *verifier) fail(problem string) { v.failBecause(problem, "") }

// failBecause lays the message out as HotSpot's two verifiers do.
func (v *verifier) failBecause(problem, reason string) {
	if v.err != nil {
		return
	}
	var message string
	if v.inferring {
		message = fmt.Sprintf("(class: %s, method: %s signature: %s) %s at offset %d", v.class.Name(), v.name, v.descriptor, problem, v.in.BCI)
		if reason != "" {
			message += ": " + reason
		}
	} else {
		message = fmt.Sprintf("%s\nException Details:\n  Location:\n    %s.%s%s @%d: %s\n",
			problem, v.class.Name(), v.name, v.descriptor, v.in.BCI, v.rawOp())
		if reason != "" {
			message += "  Reason:\n    " + reason + "\n"
		}
	}
	v.err = &classfile.Error{Class: classfile.VerifyError, Message: message}
}

// malformed records a ClassFormatError.
func (v *verifier) malformed(format string, args ...any) {
	if v.err == nil {
		message := fmt.Sprintf(format, args...) + fmt.Sprintf(" in method %s.%s%s", v.class.Name(), v.name, v.descriptor)
		v.err = &classfile.Error{Class: classfile.ClassFormatError, Message: message}
	}
}
