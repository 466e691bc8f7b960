package fuzz

// Each function here leaves the operand stack as it found it.

import (
	"math"
	"slices"
	"strings"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
)

func (g *generator) block() {
	g.nesting++
	g.scoped(func() {
		first := len(g.locals)
		for g.statement(); g.statements > 0 && !g.oneIn(3); {
			g.statement()
		}
		g.observeLocals(first)
	})
	g.nesting--
}

// enclosed writes code that nothing but an exception jumps out of.
func (g *generator) enclosed(body func()) {
	exits, canLeave := g.exits, g.canLeave
	g.exits, g.canLeave = nil, false
	body()
	g.exits, g.canLeave = exits, canLeave
}

func (g *generator) statement() {
	g.statements--
	g.cost += g.repeats
	depth, level, t := g.depth, 1+g.IntN(3), g.anyType()
	nests := g.statements > 0 && g.nesting < 4 && len(g.bytes) < mostCode
	target, hasTarget := g.assignable(t)
	counter, hasCounter := g.assignable(tInt)
	callee, hasCallee := g.callee(func(*method) bool { return true })
	condition := func(no label) { g.condition(level-1, no) }
	g.choose(
		choice{when(hasTarget, 16), func() { g.update(target, level) }},
		choice{4, func() {
			g.expression(t, level)
			g.keep(t, false)
		}},
		choice{when(hasCounter, 2), func() { g.increment(counter, oneOf(g.program, 1, -1, 3, 127, -128, 1000)) }},
		choice{when(hasTarget, 2), func() { g.exchange(target) }},
		choice{4, func() { g.observe(t, func() { g.expression(t, level) }) }},
		choice{4, func() { g.storeStatic(level) }},
		choice{6, func() { g.storeField(level) }},
		choice{8, func() { g.storeElement(level) }},
		choice{2, func() { g.bulk(level) }},
		choice{when(hasCallee, 8), func() { g.discardOrObserve(callee.result, func() { g.inOperands(func() { g.call(callee, level-1) }) }) }},
		choice{when(nests, 5), func() { g.provided(condition, g.block) }},
		choice{when(nests, 5), func() { g.either(condition, g.block, g.block) }},
		choice{when(nests, 3), func() { g.provided(g.rarely, g.block) }},
		choice{when(nests, 3), func() { g.switchStatement(level) }},
		choice{when(nests && g.cost+30*g.repeats < mostCost, 14), g.loop},
		choice{when(g.cost+longestKernel*g.repeats < mostCost, 5), g.kernel},
		choice{when(nests, 5), g.temporaries},
		choice{when(nests && !g.operands, 7), g.tryCatch},
		choice{when(nests && !g.operands, 2), g.tryFinally},
		choice{when(nests && !g.operands, 2), g.synchronized},
		choice{when(len(g.exits) > 0, 5), func() { g.provided(condition, func() { g.jump(Goto, oneOf(g.program, g.exits...)) }) }},
		choice{when(g.canLeave, 1), func() { g.provided(oneOf(g.program, condition, g.rarely), g.leave) }},
		choice{1, func() { g.provided(g.rarely, g.throw) }},
	)
	g.depth = depth
}

// inOperands is for code that pushes values outside any expression.
func (g *generator) inOperands(body func()) {
	operands := g.operands
	g.operands = true
	body()
	g.operands = operands
}

func (g *generator) provided(condition func(no label), body func()) {
	done := g.newLabel()
	condition(done)
	body()
	g.bind(done)
}

// update often builds on the old value, which makes the variables of a loop depend on its earlier rounds.
func (g *generator) update(target local, level int) {
	if target.isReference() || g.oneIn(2) {
		g.expression(target.jtype, level)
	} else {
		g.load(target)
		g.expression(target.jtype, level-1)
		g.op(target.op(oneOf(g.program, Iadd, Iadd, Isub, Imul)))
	}
	g.store(target)
}

// exchange rotates variables, which makes cycles among the moves at a loop's head.
func (g *generator) exchange(first local) {
	ring := []local{first}
	for range 1 + g.IntN(3) {
		next, _ := g.assignable(first.jtype)
		ring = append(ring, next)
	}
	for _, l := range ring {
		g.load(l)
	}
	for _, l := range ring {
		g.store(l)
	}
}

// The stores leave it to the instruction to narrow an int.

func (g *generator) storeStatic(level int) {
	f, _ := pick(g, g.statics, func(f field) bool { return !f.flags.Has(classfile.Final) })
	g.expression(f.widened(), level)
	g.field(Putstatic, f)
}

func (g *generator) storeField(level int) {
	f := oneOf(g.program, g.fields...)
	g.expression(tNode, level/2)
	g.storeValue(f.widened(), level, 1, func() {
		g.op(Dup)
		g.field(Getfield, f)
	}, func() { g.field(Putfield, f) })
}

func (g *generator) storeElement(level int) {
	array := oneOf(g.program, g.arrays...)
	t := array.element()
	g.element(array, level-1)
	g.storeValue(t.widened(), level, 2, func() {
		g.op(Dup2)
		g.accessElement(t, Iaload, "load:([TI)T")
		g.pushed(t)
	}, func() { g.accessElement(t, Iastore, "store:([TIT)V") })
}

// accessElement now and then has the driver do it, through a VarHandle.
func (g *generator) accessElement(t jtype, op Op, helper string) {
	if (t == tInt || t == tLong) && g.seed%4 == 1 && g.oneIn(2) {
		g.invoke(Invokestatic, "Fuzz."+strings.ReplaceAll(helper, "T", string(t)))
	} else {
		g.op(t.arrayOp(op))
	}
}

// storeValue stores to the place that so many slots on the stack name. It may use the old value, and keep the new.
func (g *generator) storeValue(t jtype, level int, slots Op, loadOld, store func()) {
	if t.isReference() || g.oneIn(2) {
		g.expression(t, level)
	} else {
		loadOld()
		g.expression(t, level-1)
		g.op(t.op(oneOf(g.program, Iadd, Isub, Imul)))
	}
	if target, ok := g.assignable(t); ok && g.oneIn(4) {
		g.op(Dup + 3*Op(t.slots()-1) + slots)
		store()
		g.store(target)
	} else {
		store()
	}
}

// bulk calls the methods on arrays that have routines of their own.
func (g *generator) bulk(level int) {
	array := oneOf(g.program, g.arrays...)
	primitive, t := !array.element().isReference(), string(array)
	g.choose(
		choice{4, func() {
			for range 2 {
				g.expression(array, level-1)
				g.masked(0, 3)
			}
			g.masked(0, oneOf(g.program, 3, 5, 5, 7))
			g.invoke(Invokestatic, "java/lang/System.arraycopy:(Ljava/lang/Object;ILjava/lang/Object;II)V")
		}},
		choice{when(array.element().widened() == array.element() && primitive, 1), func() {
			g.expression(array, level-1)
			g.expression(array.element(), level)
			g.invoke(Invokestatic, "java/util/Arrays.fill:("+t+t[1:]+")V")
		}},
		choice{when(primitive, 2), func() {
			g.observe(tInt, func() {
				g.expression(array, level-1)
				g.invoke(Invokestatic, "java/util/Arrays.hashCode:("+t+")I")
			})
		}},
		choice{when(primitive, 1), func() {
			g.observe(tInt, func() {
				g.expression(array, level-1)
				g.expression(array, level-1)
				g.invoke(Invokestatic, "java/util/Arrays.equals:("+t+t+")Z")
			})
		}},
	)
}

func (g *generator) switchStatement(level int) {
	var keys []int32
	first, step := oneOf(g.program, 0, 0, 1, -3, math.MaxInt32-7, math.MinInt32), oneOf(g.program, 1, 1, 1, 2, 100)
	for i := range 1 + g.IntN(8) {
		keys = append(keys, int32(first+i*step))
	}
	if g.oneIn(4) {
		keys = append(keys, int32(g.someInteger(tInt)))
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)

	if g.oneIn(4) {
		g.expression(tInt, level)
	} else {
		g.masked(level-1, 7)
		g.int(step)
		g.op(Imul)
		g.int(first - g.IntN(2))
		g.op(Iadd)
	}
	done := g.newLabel()
	arms := []label{done}
	for range 1 + g.IntN(4) {
		arms = append(arms, g.newLabel())
	}
	var targets []label
	for range keys {
		targets = append(targets, oneOf(g.program, arms...))
	}
	g.switchOn(keys, targets, oneOf(g.program, arms...))
	for _, arm := range arms[1:] {
		g.bind(arm)
		g.block()
		if !g.oneIn(3) {
			g.jump(Goto, done)
		}
	}
	g.bind(done)
}

func (g *generator) throw() {
	g.op(Getstatic)
	if g.oneIn(2) {
		g.u2(int(g.class.Ref(classfile.TagFieldref, "Fuzz.PREPARED:Ljava/lang/RuntimeException;")))
		g.op(Athrow)
		return
	}
	g.u2(int(g.class.Ref(classfile.TagFieldref, "Fuzz.round:I")))
	g.invoke(Invokestatic, "Fuzz.failure:(I)Ljava/lang/RuntimeException;")
	g.op(Athrow)
}

func (g *generator) tryCatch() {
	done, start := g.newLabel(), g.here()
	if g.oneIn(3) {
		g.provided(func(no label) { g.condition(0, no) }, g.throw)
	}
	g.block()
	end := g.here()
	var entries []label
	for range 1 + g.IntN(2) {
		entries = append(entries, g.newLabel())
		class := oneOf(g.program, "RuntimeException", "RuntimeException", "RuntimeException", "Throwable", "ArithmeticException",
			"IndexOutOfBoundsException", "NullPointerException", "ClassCastException")
		g.handlers = append(g.handlers, handler{start, end, entries[len(entries)-1], "java/lang/" + class})
	}
	for _, entry := range entries {
		g.jump(Goto, done)
		g.bind(entry)
		if g.oneIn(3) {
			g.op(Pop)
		} else {
			name := oneOf(g.program, "kind", "kind", "kind", "kind", "kind", "message", "message", "origin")
			g.observe(tInt, func() { g.invoke(Invokestatic, "Fuzz."+name+":(Ljava/lang/Throwable;)I") })
		}
		if g.oneIn(2) {
			g.block()
		}
	}
	g.bind(done)
}

// guarded runs cleanup however body ends, and covers the handler's own cleanup too if asked, as javac does for monitors.
func (g *generator) guarded(body, cleanup func(), coversItself bool) {
	done, start := g.newLabel(), g.here()
	g.enclosed(func() {
		body()
		end := g.here()
		cleanup()
		if coversItself {
			end = g.here()
		}
		g.jump(Goto, done)
		entry := g.here()
		g.handlers = append(g.handlers, handler{start, end, entry, ""})
		g.scoped(func() {
			exception := g.keep("Ljava/lang/Throwable;", true)
			cleanup()
			if coversItself {
				g.handlers = append(g.handlers, handler{entry, g.here(), entry, ""})
			}
			g.load(exception)
			g.op(Athrow)
		})
	})
	g.bind(done)
}

func (g *generator) tryFinally() { g.guarded(g.block, g.block, false) }

func (g *generator) synchronized() {
	g.holding(func() { g.expression(oneOf(g.program, tNode, tNode, tInts), g.IntN(3)) }, func() {
		g.block()
		if g.oneIn(4) {
			g.observe(tInt, func() {
				g.leaf(tObject)
				g.invoke(Invokestatic, "java/lang/Thread.holdsLock:(Ljava/lang/Object;)Z")
			})
		}
	})
}

// holding runs body with an object locked.
func (g *generator) holding(object, body func()) {
	g.scoped(func() {
		object()
		g.op(Dup)
		monitor := g.keep(oneOf(g.program, tObject, tHidden), true)
		g.op(Monitorenter)
		g.guarded(body, func() {
			g.load(monitor)
			g.op(Monitorexit)
		}, true)
	})
}
