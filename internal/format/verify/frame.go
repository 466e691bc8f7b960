package verify

import (
	"fmt"
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// frame is the types of the slots before an instruction.
type frame struct {
	locals        []vtype // those past the end are top
	stack         []vtype
	unconstructed bool // a constructor has yet to call this() or super()
}

func (f *frame) local(i int) vtype {
	if i < len(f.locals) {
		return f.locals[i]
	}
	return top
}

// method is the state of the abstract interpreter in one method.
type method struct {
	name, descriptor string
	static           bool
	code             classfile.Code
	result           vtype  // top for void
	starts           []bool // by bci: whether an instruction starts there
	in               bytecode.Instruction

	// The current frame. Its locals are shared with a kept frame until the first
	// store, which copies them to scratch.
	frame
	ownsLocals bool
	scratch    []vtype

	// The locals from changedLow to changedHigh may differ from what the exception handlers last saw.
	changedLow, changedHigh int
}

// begin sets up the first frame of a method, and checks what does not depend on types.
func (v *verifier) begin(m classfile.Member, code classfile.Code) {
	v.method = method{
		name: v.pool.UTF8(m.Name), descriptor: v.pool.UTF8(m.Descriptor), static: m.Flags.Has(classfile.Static),
		code: code, starts: v.starts[:0], scratch: v.scratch, frame: frame{stack: v.stack[:0]},
	}
	switch {
	case v.static:
	case v.name == "<init>" && v.self != objectType:
		v.locals, v.unconstructed = []vtype{uninitializedThis}, true
	default:
		v.locals = []vtype{v.self}
	}
	for parameter := range classfile.Parameters(v.descriptor) {
		v.locals = appendSlots(v.locals, v.descriptorType(parameter))
	}
	v.result = v.descriptorType(classfile.Result(v.descriptor))
	v.findInstructions()
	v.checkHandlerTable()
}

// rawOp returns the current opcode as it is written.
func (m *method) rawOp() bytecode.Op {
	if m.in.BCI >= len(m.code.Bytes) {
		return bytecode.Nop
	}
	return bytecode.Op(m.code.Bytes[m.in.BCI])
}

func (m *method) isStart(bci int) bool { return uint(bci) < uint(len(m.starts)) && m.starts[bci] }

// adopt makes a kept frame the current one.
func (v *verifier) adopt(f *frame) {
	v.spend(len(f.stack))
	v.locals, v.ownsLocals = f.locals, false
	v.stack = append(v.stack[:0], f.stack...)
	v.unconstructed = f.unconstructed
	v.changed(0, int(v.code.MaxLocals))
}

// keepLocals returns the current locals in a form that later stores leave alone.
func (v *verifier) keepLocals() []vtype {
	if v.ownsLocals {
		v.locals, v.ownsLocals = v.clone(v.locals), false
	}
	return v.locals
}

func (v *verifier) clone(slots []vtype) []vtype {
	v.spend(allocationWork * len(slots))
	return slices.Clone(slots)
}

// sameSlots reports, without reading them, whether one list is the start of the other.
func sameSlots(a, b []vtype) bool { return len(a) == 0 || len(b) == 0 || &a[0] == &b[0] }

func (m *method) changed(low, high int) {
	if m.changedLow < m.changedHigh {
		low, high = min(low, m.changedLow), max(high, m.changedHigh)
	}
	m.changedLow, m.changedHigh = low, high
}

// setLocal changes one slot. A long that loses a half needs no other change, since both halves are always checked.
func (v *verifier) setLocal(i int, t vtype) {
	if v.local(i) == t {
		return
	}
	if !v.ownsLocals {
		v.spend(len(v.locals))
		v.locals, v.ownsLocals = append(v.scratch[:0], v.locals...), true
	}
	if missing := i + 1 - len(v.locals); missing > 0 {
		v.spend(missing)
		v.locals = append(v.locals, make([]vtype, missing)...)
	}
	v.scratch, v.locals[i] = v.locals, t
	v.changed(i, i+1)
}

// replace changes every occurrence of a type in the current frame.
func (v *verifier) replace(old, t vtype) {
	v.spend(len(v.locals) + len(v.stack))
	for i := range v.locals {
		if v.locals[i] == old {
			v.setLocal(i, t)
		}
	}
	for i := range v.stack {
		if v.stack[i] == old {
			v.stack[i] = t
		}
	}
}

// push pushes a value; top stands for void.
func (v *verifier) push(t vtype) {
	if t != top {
		v.stack = appendSlots(v.stack, t)
	}
	if len(v.stack) > int(v.code.MaxStack) {
		v.failBecause("Operand stack overflow", "Exceeded max stack size.")
	}
}

func (v *verifier) popSlot() vtype {
	last := len(v.stack) - 1
	if last < 0 {
		v.failBecause("Operand stack underflow", "Attempt to pop empty stack.")
		return top
	}
	t := v.stack[last]
	v.stack = v.stack[:last]
	return t
}

// pop pops a value that must be assignable to want, and returns its own type.
func (v *verifier) pop(want vtype) vtype {
	if want.isWide() {
		v.pop(want + 1)
	}
	t := v.popSlot()
	if t != want && !v.assignable(t, want) {
		v.badOperand("Bad type on operand stack", t, v.describe(want))
	}
	return t
}

// popReference pops any reference, constructed or not.
func (v *verifier) popReference() vtype {
	t := v.popSlot()
	if !t.isReference() {
		v.badOperand("Bad type on operand stack", t, "reference type")
	}
	return t
}

// badOperand fails for the slot that was just popped.
func (v *verifier) badOperand(problem string, found vtype, want string) {
	v.mismatch(problem, found, "stack", len(v.stack), want)
}

func (v *verifier) mismatch(problem string, found vtype, area string, slot int, want string) {
	if v.err == nil {
		v.failBecause(problem, fmt.Sprintf("Type %s (current frame, %s[%d]) is not assignable to %s", v.describe(found), area, slot, want))
	}
}
