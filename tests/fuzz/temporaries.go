package fuzz

// Temporaries are objects that a compiler can hope to remove: no other statement knows their variables, and they
// escape only on rare paths. On those, the program looks at their contents, their identities and their locks.

import (
	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
)

// tHidden is the type of a variable that no expression picks.
const tHidden jtype = "Lhidden;"

type temporaries struct {
	*generator
	variables [2]local
	// create pushes a new object, and read the part of one that is of type part. write, if set, changes one.
	create      func()
	read, write func(holder local)
	part        jtype
	locks       bool
}

func (g *generator) temporaries() {
	t := &temporaries{generator: g}
	oneOf(g.program, t.ofNodes, t.ofNodes, t.ofArrays, t.ofBoxes)()
	g.scoped(func() {
		for i := range t.variables {
			t.create()
			t.variables[i] = g.keep(tHidden, true)
		}
		t.steps(2)
		t.observe(t.part, func() { t.read(t.variables[0]) })
	})
}

func (t *temporaries) ofNodes() {
	f, _ := pick(t.generator, append(t.fields[:len(t.fields):len(t.fields)], nodeID(), nodeID()), func(field) bool { return true })
	t.part, t.locks = f.widened(), true
	t.create = func() { t.newNode(oneOf(t.program, "A", "A", "A", "A", "A", "B"), func() { t.leaf(tInt) }) }
	t.read = func(holder local) {
		t.load(holder)
		t.field(Getfield, f)
	}
	if f != nodeID() && t.oneIn(2) {
		t.write = func(holder local) {
			t.load(holder)
			t.expression(t.part, 1)
			t.field(Putfield, f)
		}
	}
}

func (t *temporaries) ofArrays() {
	array, length := oneOf(t.program, t.arrays...), 1+t.IntN(4)
	t.part, t.locks = array.element().widened(), true
	t.create = func() {
		t.int(length)
		if t.part.isReference() {
			t.classOp(Anewarray, t.part.class())
		} else {
			t.newArray(array)
		}
	}
	place := func(holder local) {
		t.load(holder)
		t.int(t.IntN(length + when(t.oneIn(20), 1)))
	}
	t.read = func(holder local) {
		place(holder)
		t.op(array.element().arrayOp(Iaload))
	}
	t.write = func(holder local) {
		place(holder)
		t.expression(t.part, 1)
		t.op(array.element().arrayOp(Iastore))
	}
}

func (t *temporaries) ofBoxes() {
	t.part = oneOf(t.program, tInt, tLong)
	class, getter := "java/lang/Integer", ".intValue:()I"
	if t.part == tLong {
		class, getter = "java/lang/Long", ".longValue:()J"
	}
	t.create = func() {
		t.expression(t.part, 1)
		t.invoke(Invokestatic, class+".valueOf:("+string(t.part)+")L"+class+";")
	}
	t.read = func(holder local) {
		t.load(holder)
		t.invoke(Invokevirtual, class+getter)
	}
}

func (t *temporaries) steps(level int) {
	for range 1 + t.IntN(4) {
		depth := t.depth
		t.cost += t.repeats
		t.step(level)
		t.depth = depth
	}
}

func (t *temporaries) step(level int) {
	v, nested := t.variables[t.IntN(3)/2], func() { t.steps(level - 1) }
	t.choose(
		choice{4, func() { t.observe(t.part, func() { t.read(v) }) }},
		choice{when(t.write != nil, 4), func() { t.write(v) }},
		choice{4, func() {
			t.create()
			t.store(v)
		}},
		choice{1, func() {
			t.load(oneOf(t.program, t.variables[:]...))
			t.store(v)
		}},
		choice{3, func() { t.provided(t.rarely, func() { t.reveal(v) }) }},
		choice{when(t.statements > 0, 2), t.block},
		choice{when(t.part == tInt, 2*level), func() {
			t.provided(func(no label) {
				t.read(v)
				t.int(t.IntN(3))
				t.op(oneOf(t.program, Iadd, Isub, Iand, Ishl))
				t.jump(Ifeq+Op(t.IntN(6)), no)
			}, nested)
		}},
		choice{3 * level, func() { t.provided(func(no label) { t.condition(0, no) }, nested) }},
		choice{when(t.cost+30*t.repeats < mostCost, 2*level), func() {
			t.scoped(func() {
				const trips = 3
				fuel, done := t.fuel(trips), t.newLabel()
				head := t.here()
				t.burn(fuel, done)
				t.repeated(trips, head, done, nested)
				t.jump(Goto, head)
				t.bind(done)
			})
		}},
		choice{when(t.locks && !t.operands, 3*level), func() { t.holding(func() { t.load(v) }, nested) }},
	)
}

func (t *temporaries) reveal(v local) {
	t.observe(tInt, func() {
		t.load(v)
		t.invoke(Invokestatic, "java/lang/Thread.holdsLock:(Ljava/lang/Object;)Z")
	})
	t.observe(tInt, func() {
		t.either(func(no label) {
			t.load(t.variables[0])
			t.load(t.variables[1])
			t.jump(IfAcmpne, no)
		}, func() { t.int(1) }, func() { t.int(0) })
	})
}
