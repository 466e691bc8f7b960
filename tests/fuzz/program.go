// Package fuzz generates random bytecode programs, whose results must not depend on how they are executed.
//
// A program is six classes, in a class loader of its own:
//
//	P               static fields and methods, and what testdata/Fuzz.java calls: reset, run and digest
//	I               an interface that declares the virtual methods
//	A implements I  has the instance fields
//	B, C extends A  override some methods; C is first used on a rare path, which breaks the compiler's assumptions
//	D implements I
//
// The driver runs it for a number of rounds, with tame inputs at first and edge values later. A rare path is one that
// asks for a late round. Every program verifies, by type inference. It ends, since each loop has a known bound and a
// method calls only earlier methods, or itself with less depth.
//
// Each program has its own weights for the generator's choices, so that some are dense in any one feature.
package fuzz

import (
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
)

// Rounds is how often the driver runs a program.
const Rounds = 64

// Class is a class file.
type Class struct {
	Name  string
	Bytes []byte
}

const (
	inferredVersion = 49 // the last that needs no stack maps
	static          = classfile.Public | classfile.Static
	// leastLength is the length that arrays have, except on rare paths.
	leastLength = 8
)

type program struct {
	*rand.Rand
	seed    uint64
	classes map[string]*classgen.Builder

	types           []jtype // of variables, with repeats for weight
	arrays          []jtype
	statics, fields []field
	methods         []*method
}

type method struct {
	member     string
	parameters []jtype
	result     jtype
	virtual    bool
	recursive  bool // its first parameter is the depth that is left
	cost       int  // bounds the statements that a call runs
}

// Generate returns the program of a seed.
func Generate(seed uint64) (classes []Class) {
	p := &program{Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed, classes: map[string]*classgen.Builder{}}
	names := []string{"P", "I", "A", "B", "C", "D"}
	for _, name := range names {
		p.classes[name] = classgen.New(inferredVersion, name)
	}
	p.classes["P"].Interfaces = []string{"Fuzz$Program"}
	p.classes["I"].Flags = classfile.Public | classfile.Interface | classfile.Abstract
	p.classes["A"].Interfaces, p.classes["D"].Interfaces = []string{"I"}, []string{"I"}
	p.classes["B"].Super, p.classes["C"].Super = "A", oneOf(p, "A", "B")

	p.chooseState()
	p.constructors()
	for range p.IntN(5) {
		p.addMethod()
	}
	p.define("P", classfile.Public, "run:(IJFD)J", func(g *generator) { g.body(3 + p.IntN(14)) })
	p.define("P", static, "<clinit>:()V", func(g *generator) { g.initialize(true) })
	p.define("P", classfile.Public, "reset:(I)V", func(g *generator) { g.initialize(false) })
	p.define("P", classfile.Public, "digest:()J", (*generator).digest)
	for _, name := range names {
		classes = append(classes, Class{name, p.classes[name].Bytes()})
	}
	return classes
}

func oneOf[T any](p *program, choices ...T) T { return choices[p.IntN(len(choices))] }

func (p *program) oneIn(n int) bool { return p.IntN(n) == 0 }

// The fields that every program has. The checksum takes in whatever is observed on the way.
func checksum() field { return field{tLong, "sum", static} }
func nodeID() field   { return field{tInt, "id", classfile.Public | classfile.Final} }

func (p *program) chooseState() {
	p.arrays = []jtype{tInts}
	for range p.IntN(3) {
		if t := oneOf(p, "[Z", "[B", "[C", "[S", "[J", "[F", "[D", tNodes, tObjects); !slices.Contains(p.arrays, t) {
			p.arrays = append(p.arrays, t)
		}
	}
	references := append(slices.Clone(p.arrays), tNode, tObject)
	p.types = slices.Concat(references, numbers(), []jtype{tInt, tInt, tNode}, slices.Repeat([]jtype{oneOf(p, numbers()...)}, p.IntN(10)))

	add := func(list *[]field, class string, t jtype, flags classfile.Flags) {
		f := field{t, fmt.Sprint("f", len(*list)), flags}
		*list = append(*list, f)
		p.classes[class].Field(flags, f.member())
	}
	sometimesVolatile := func() classfile.Flags { return oneOf(p, 0, 0, 0, 0, 0, classfile.Volatile) }
	for _, t := range slices.Concat(references, numbers(), []jtype{oneOf(p, smallInts()...)}) {
		if p.oneIn(3) {
			add(&p.statics, "P", t, static|classfile.Final)
		}
		add(&p.statics, "P", t, static|sometimesVolatile())
	}
	for _, t := range slices.Concat(numbers(), []jtype{tInt, oneOf(p, smallInts()...), oneOf(p, smallInts()...), tNode, tInts, tObject}) {
		add(&p.fields, "A", t, classfile.Public|sometimesVolatile())
	}
	p.classes["P"].Field(static, checksum().member())
	p.classes["A"].Field(nodeID().flags, nodeID().member())
}

// staticOf is the static field of a type that can be assigned.
func (p *program) staticOf(t jtype) field {
	return p.statics[slices.IndexFunc(p.statics, func(f field) bool { return f.jtype == t && !f.flags.Has(classfile.Final) })]
}

func (p *program) constructors() {
	p.classes["P"].Constructor()
	p.classes["D"].Constructor()
	for _, class := range []string{"A", "B", "C"} {
		p.define(class, classfile.Public, "<init>:(I)V", func(g *generator) {
			this, id := g.locals[0], g.locals[1]
			g.load(this)
			if class == "A" {
				g.invoke(Invokespecial, classgen.Object+".<init>:()V")
			} else {
				g.load(id)
				g.invoke(Invokespecial, p.classes[class].Super+".<init>:(I)V")
			}
			for _, f := range append(slices.Clone(p.fields), nodeID()) {
				switch {
				case class == "A" && f == nodeID(), f != nodeID() && !f.isReference() && p.oneIn(4):
					g.load(this)
					g.load(id)
					g.convert(tInt, f.widened())
					g.field(Putfield, f)
				case class == "A" && f.isReference():
					g.load(this)
					g.field(Getstatic, p.staticOf(f.jtype))
					g.field(Putfield, f)
				}
				g.depth = 0
			}
			g.op(Return)
		})
	}
}

// addMethod adds a static method, or a virtual one with its implementations.
func (p *program) addMethod() {
	m := &method{virtual: p.oneIn(2), result: oneOf(p, p.types...)}
	if p.oneIn(5) {
		m.result = oneOf(p, append(smallInts(), tVoid, tVoid)...)
	}
	m.recursive = !m.virtual && p.oneIn(4)
	if m.recursive {
		m.parameters = []jtype{tInt}
	}
	for range p.IntN(oneOf(p, 3, 5, 13)) {
		m.parameters = append(m.parameters, oneOf(p, p.types...))
	}
	m.member = fmt.Sprint("m", len(p.methods), ":(")
	for _, t := range m.parameters {
		m.member += string(t)
	}
	m.member += ")" + string(m.result)

	owners, flags := []string{"P"}, static
	if m.virtual {
		p.classes["I"].Declare(classfile.Public|classfile.Abstract, m.member)
		owners, flags = append([]string{"A", "D"}, oneOf(p, []string{}, []string{"B"}, []string{"C"}, []string{"B", "C"})...), classfile.Public
	}
	for _, owner := range owners {
		p.define(owner, flags|oneOf(p, 0, 0, 0, 0, 0, 0, classfile.Synchronized), m.member, func(g *generator) {
			if owner != "P" && owner != "A" && owner != "D" && p.oneIn(3) {
				g.callSuper(m)
			}
			if m.recursive {
				g.self, g.locals[0].fixed = m, true
			}
			g.body(oneOf(p, 0, 0, 1, 2, 3, 6))
			m.cost = max(m.cost, g.cost)
		})
	}
	if m.recursive {
		m.cost *= deepestRecursion + 1
	}
	p.methods = append(p.methods, m)
}

func (p *program) define(class string, flags classfile.Flags, member string, body func(*generator)) {
	g := &generator{program: p, code: code{class: p.classes[class]}, repeats: 1, cost: 1, canLeave: true}
	if !flags.Has(classfile.Static) {
		this := tNode
		if class == "P" || class == "D" {
			this = tObject
		}
		g.declare(this, true)
	}
	parameters, result := signature(member)
	for _, t := range parameters {
		g.declare(t, false)
	}
	g.result = result
	body(g)
	g.class.Declare(flags, member, g.attribute(g.maxLocals))
}

// initialize gives the static fields fresh values: the final ones too in the class's initializer, and else values
// that depend on the parameter.
func (g *generator) initialize(all bool) {
	salt := func() {
		g.int(g.IntN(1000))
		if !all {
			g.load(g.locals[1])
			g.op(Iadd)
		}
	}
	node := func() { g.newNode(oneOf(g.program, "A", "A", "B"), salt) }
	if all { // an A needs another to refer to
		node()
		g.field(Putstatic, g.staticOf(tNode))
	}
	for _, f := range g.statics {
		if f.flags.Has(classfile.Final) && !all {
			continue
		}
		switch {
		case f.jtype == tNodes || f.jtype == tObjects:
			g.int(leastLength + g.IntN(5))
			g.classOp(Anewarray, oneOf(g.program, "A", f.element().class(), f.element().class()))
			g.op(Dup)
			node()
			g.invoke(Invokestatic, "java/util/Arrays.fill:([Ljava/lang/Object;Ljava/lang/Object;)V")
		case f.isArray():
			if g.seed%3 == 0 { // long enough for a vector of bytes
				g.int(longestKernel - g.IntN(12))
			} else {
				g.int(leastLength + g.IntN(oneOf(g.program, 1, 5, 40)))
			}
			g.newArray(f.jtype)
			g.op(Dup)
			salt()
			g.invoke(Invokestatic, "Fuzz.scramble:(Ljava/lang/Object;I)V")
		case f.isReference():
			node()
			for _, link := range g.fields {
				if link.jtype == tNode {
					g.op(Dup, Dup)
					g.field(Putfield, link)
				}
			}
		default:
			salt()
			g.convert(tInt, f.widened())
		}
		g.field(Putstatic, f)
		g.depth = 0
	}
	g.op(Return)
}

// digest returns the checksum, having mixed in the static fields and the fields of one object.
func (g *generator) digest() {
	for _, f := range g.statics {
		if f.isArray() {
			g.observe(tInt, func() {
				g.field(Getstatic, f)
				g.invoke(Invokestatic, "Fuzz.contents:(Ljava/lang/Object;)I")
			})
		} else {
			g.observe(f.widened(), func() { g.field(Getstatic, f) })
		}
	}
	done := g.newLabel()
	g.field(Getstatic, g.staticOf(tNode))
	g.jump(Ifnull, done)
	for _, f := range g.fields {
		g.observe(f.widened(), func() {
			g.field(Getstatic, g.staticOf(tNode))
			g.field(Getfield, f)
		})
	}
	g.bind(done)
	g.field(Getstatic, checksum())
	g.op(Lreturn)
}
