package build

// A small loop with a few iterations, whose counter and limit are constants, is built once for each iteration. Its indexes
// then fold, and a short array that it reads need not exist.

import (
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/jit/ir"
)

const (
	mostPeeled = 8
	// largestPeeled is in bytes of bytecode, of all the iterations. A call counts as a small method.
	largestPeeled = 400
	// Peeling ends after an iteration that turns out to have more values, or a loop of its own.
	largestIteration = 300
)

// peel builds iterations of the loop at whose header the builder stands. It reports whether that was all of them, and else
// stands at the header again.
func (b *Builder) peel(header int) (isOver bool) {
	steps, isKnown := b.stepsLeft(header)
	body := b.plan.bodies[header]
	if !isKnown || !b.peels || !b.request.Hot || len(b.plan.bypassed) > 0 ||
		int(steps)*b.weightOf(body) > largestPeeled || b.size() > b.budgetHere().values {
		return false
	}
	opened := b.opened
	for left := steps + 2; isKnown && left > 0; left-- { // the limit may be an iteration too, and the last test is none
		before := b.size()
		b.buildBlock(header)
		if b.sweep(body[1:]); len(b.pending[header]) == 0 {
			return true
		}
		b.arriveAt(header)
		if _, isKnown = b.stepsLeft(header); b.size()-before > largestIteration || b.opened > opened {
			return false
		}
	}
	return false
}

func (b *Builder) weightOf(blocks []int) (weight int) {
	for _, index := range blocks {
		weight += b.code.blocks[index].end - b.code.blocks[index].start + smallSize*b.code.blocks[index].calls
	}
	return weight
}

// stepsLeft is how far a loop's counter is from its limit, if the header does nothing but compare two close constants.
func (b *Builder) stepsLeft(header int) (steps int64, isKnown bool) {
	block := &b.code.blocks[header]
	var stack []ir.ID
	for bci := block.start; bci < block.last; {
		in := b.code.decode(bci)
		switch top := len(stack) - 1; {
		case in.Op == bc.Iload || in.Op == bc.Aload:
			stack = append(stack, b.slots[in.Index])
		case in.Op == bc.Sipush:
			stack = append(stack, b.integer(int64(in.Value)))
		case in.Op == bc.Arraylength && top >= 0:
			stack[top] = b.knownLength(stack[top])
		default:
			return 0, false
		}
		bci = in.Next
	}
	if op := b.code.decode(block.last).Op; bc.Ifeq <= op && op <= bc.Ifle {
		stack = append(stack, b.integer(0))
	} else if op < bc.IfIcmpeq || op > bc.IfIcmple {
		return 0, false
	}
	if len(stack) != 2 {
		return 0, false
	}
	counter, isFirst := b.constant(stack[0])
	limit, isSecond := b.constant(stack[1])
	steps = max(limit-counter, counter-limit)
	return steps, isFirst && isSecond && steps <= mostPeeled
}
