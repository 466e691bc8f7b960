package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/flow"
)

// typeChecker verifies a method against its stack map, in one pass (JVMS 4.10.1).
type typeChecker struct {
	*verifier
	frames          []mappedFrame
	waiting, active []classfile.Handler // those that start later, in order, and those that cover the instruction
}

func (v *verifier) checkTypes() {
	v.checkVariableScopes()
	c := typeChecker{verifier: v, frames: v.readStackMap()}
	for i := range v.code.Handlers.Len() {
		c.waiting = append(c.waiting, v.code.Handlers.At(i))
	}
	slices.SortStableFunc(c.waiting, func(a, b classfile.Handler) int { return cmp.Compare(a.Start, b.Start) })

	upcoming, fallsIn := c.frames, true
	for bci := 0; bci < len(v.code.Bytes) && v.err == nil; bci = v.in.Next {
		v.decode(bci)
		if len(upcoming) > 0 && upcoming[0].bci == bci {
			if fallsIn {
				c.match(&upcoming[0], v.stack, 0, int(v.code.MaxLocals), "Instruction type does not match stack map")
			}
			v.adopt(&upcoming[0].frame)
			upcoming = upcoming[1:]
		} else if !fallsIn {
			v.fail("Expecting a stack map frame")
		}
		c.instruction()
		fallsIn = v.in.Op.FallsThrough()
	}
	if fallsIn {
		v.fail("Control flow falls through code end")
	}
	// The collector must be able to analyze whatever verifies.
	if v.err == nil && flow.MayExceedLimits(v.code) {
		v.analyze()
	}
}

func (v *verifier) checkVariableScopes() {
	for start, end := range v.pool.LocalScopes(v.code) {
		if !v.isStart(start) {
			v.malformed("Illegal local variable table start_pc %d", start)
		} else if !v.isStart(end) && end != len(v.code.Bytes) {
			v.malformed("Illegal local variable table length %d", end-start)
		}
	}
}

func (c *typeChecker) instruction() {
	c.checkOperands()
	if c.err != nil {
		return
	}
	c.matchHandlers()
	unconstructed := c.unconstructed
	c.execute()
	if c.in.Op == bytecode.Invokespecial {
		// A constructor that throws may have done any part of its work.
		c.unconstructed, unconstructed = unconstructed, c.unconstructed
		c.matchHandlers()
		c.unconstructed = unconstructed
	}
	for target := range c.in.Targets() {
		if f := c.frameAt(target); f != nil {
			c.match(f, c.stack, 0, int(c.code.MaxLocals), "Inconsistent stackmap frames at branch target")
		}
	}
}

// matchHandlers checks the current frame against the handlers that cover the
// instruction. One that has seen an earlier frame sees only the locals that changed.
func (c *typeChecker) matchHandlers() {
	if c.changedLow < c.changedHigh {
		c.active = slices.DeleteFunc(c.active, func(h classfile.Handler) bool { return int(h.End) <= c.in.BCI })
		for _, h := range c.active {
			c.matchHandler(h, c.changedLow, c.changedHigh)
		}
		c.changedLow, c.changedHigh = 0, 0
	}
	for ; len(c.waiting) > 0 && int(c.waiting[0].Start) == c.in.BCI; c.waiting = c.waiting[1:] {
		c.matchHandler(c.waiting[0], 0, int(c.code.MaxLocals))
		c.active = append(c.active, c.waiting[0])
	}
}

func (c *typeChecker) matchHandler(h classfile.Handler, low, high int) {
	if f := c.frameAt(int(h.Target)); f != nil {
		c.match(f, []vtype{c.caught(h.Catch)}, low, high, "Stack map does not match the one at exception handler")
	}
}

// frameAt returns the frame at a place that needs one, or nil after a fault.
func (c *typeChecker) frameAt(bci int) *mappedFrame {
	const searchWork = 32
	c.spend(searchWork)
	if c.err != nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(c.frames, bci, func(f mappedFrame, bci int) int { return f.bci - bci })
	if !ok {
		c.fail(fmt.Sprint("Expecting a stackmap frame at branch target ", bci))
		return nil
	}
	return &c.frames[i]
}

// match checks that a stack, and the current locals from low to high, are assignable to a mapped frame.
func (c *typeChecker) match(f *mappedFrame, stack []vtype, low, high int, problem string) {
	mismatch := func(found vtype, area string, i int, want vtype) {
		c.mismatch(fmt.Sprint(problem, " ", f.bci), found, area, i, fmt.Sprintf("%s (stack map, %s[%d])", c.describe(want), area, i))
	}
	if len(stack) != len(f.stack) {
		c.failBecause(fmt.Sprint(problem, " ", f.bci), "Current frame's stack size doesn't match stackmap.")
		return
	}
	high = min(high, len(f.locals))
	if sameSlots(c.locals, f.locals) {
		low = max(low, len(c.locals))
	}
	c.spend(max(high-low, 0) + len(stack))
	for i := low; i < high; i++ {
		if t := c.local(i); t != f.locals[i] && !c.assignable(t, f.locals[i]) {
			mismatch(t, "locals", i, f.locals[i])
			return
		}
	}
	for i, t := range stack {
		if !c.assignable(t, f.stack[i]) {
			mismatch(t, "stack", i, f.stack[i])
			return
		}
	}
	if c.unconstructed && !f.unconstructed {
		c.failBecause(fmt.Sprint(problem, " ", f.bci), "Current frame's flags are not assignable to stack map frame's.")
	}
}
