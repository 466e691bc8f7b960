package opt

// Some loops are counted ones in all but their test. That is rewritten, on a wager that makes the two the same.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

func findCounters(g *ir.Graph, o *Options) {
	for l := range loops(g) {
		l.wager = compiled.OutOfRange
		switch test := g.At(l.End(l.header)); {
		case test.Op != ir.If || l.losses(o) > 0:
		case test.Cond <= ir.NotEqual:
			l.orderCounter()
		default:
			l.moveOffsetToLimit()
		}
	}
}

// orderCounter serves a loop that steps by one until it equals a limit, and should start short of that.
func (l loop) orderCounter() {
	end, succs := l.End(l.header), l.Block(l.header).Succs
	original := l.At(end).Cond
	orders, differs := []ir.Cond{ir.Less, ir.Greater}, succs[0]
	if original == ir.Equal {
		orders, differs = []ir.Cond{ir.GreaterEqual, ir.LessEqual}, succs[1]
	}
	var c counter
	isCounted := l.InLoop(differs, l.header) && slices.ContainsFunc(orders, func(order ir.Cond) (ok bool) {
		l.At(end).Cond = order
		c, ok = l.counter()
		return ok && max(c.step, -c.step) == 1
	})
	switch {
	case !isCounted:
		l.At(end).Cond = original
	case c.step > 0:
		l.require(ir.LessEqual, c.first, c.limit)
	default:
		l.require(ir.GreaterEqual, c.first, c.limit)
	}
}

// moveOffsetToLimit serves a test such as i + 3 < length, whose ends should be too small for any sum to wrap.
func (l loop) moveOffsetToLimit() {
	const largestEnd, largestOffset = 1 << 30, 1 << 16
	end, side := l.End(l.header), 0
	if l.varies(l.Root(l.Arg(end, 1))) {
		side = 1
	}
	sum := l.Arg(end, side)
	if l.At(sum).Type != ir.Int {
		return
	}
	phi, offset := splitIndex(l.Graph, sum)
	if phi == 0 || offset <= 0 || offset > largestOffset {
		return
	}
	l.Args(end)[side] = phi
	c, ok := l.counter()
	if !ok || c.step < 0 || c.step > largestOffset {
		l.Args(end)[side] = sum
		return
	}
	l.require(ir.Below, c.first, l.Const(ir.Int, largestEnd))
	l.require(ir.Below, c.limit, l.Const(ir.Int, largestEnd))
	limit := l.hoistNew(ir.Value{Op: ir.Add, Type: ir.Int}, c.limit, l.Const(ir.Int, -offset))
	l.Args(end)[1-side] = limit
}
