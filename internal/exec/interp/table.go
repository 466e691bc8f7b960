package interp

import (
	"fmt"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// template describes an operation.
type template struct {
	name  string
	words int
	// The stack's state before and after. If under is not void, the template starts by popping such a value.
	under, in, out state
	generate       func(*generator)

	// onlyPushes is true of a template that loads a value, touching no temporary but T0.
	onlyPushes bool

	parts []Op // of a fused operation, which has none of the above
	// followedBy gives the operation that fuses this one with another, or zero.
	followedBy *[opFused]Op
}

// leaves is the out state of a template that never falls through to the next instruction.
const leaves = states

// templateTable describes every operation but the fused ones. A bytecode that is missing here is one that
// bytecode.Decode, sameAs or the translator turns into another.
func templateTable(words lengths) []template {
	table := make([]template, opFused, maxOps)
	quick := func(op Op, name string, words int, under, in, out state, generate func(*generator)) {
		table[op] = template{name: name, words: words, under: under, in: in, out: out, generate: generate}
	}
	def := func(op bc.Op, words int, under, in, out state, generate func(*generator)) {
		quick(Op(op), op.String(), words, under, in, out, generate)
	}
	const ____ = void

	//  operation  words  under  in  out  generator
	def(bc.Nop, 1, ____, ____, ____, func(*generator) {})
	def(bc.Sipush, 1, ____, ____, word, (*generator).smallConstant)
	quick(opWord, "word", 2, ____, ____, word, constant(word))
	quick(opLong, "long", 3, ____, ____, long, constant(long))
	quick(opDouble, "double", 3, ____, ____, double, constant(double))
	quick(opReference, "reference", 2, ____, ____, word, (*generator).reference)
	def(bc.Ldc, 2, ____, ____, leaves, (*generator).resolve)
	def(bc.Ldc2W, 3, ____, ____, leaves, (*generator).resolve)

	for i, s := range []state{word, long, float, double} {
		n := bc.Op(i) // the bytecodes of a family follow each other in this order
		def(bc.Iload+n, 1, ____, ____, s, loadLocal(s))
		def(bc.Istore+n, 1, ____, s, ____, storeLocal(s))
		def(bc.Ireturn+n, 1, ____, s, leaves, (*generator).returnToCaller)
		def(bc.Ineg+n, 1, ____, s, s, negate(s))
		for j, op := range []Operator{Add, Sub, Mul, Div, Rem} {
			def(bc.Iadd+4*bc.Op(j)+n, 1, s, s, s, arithmetic(op, s))
		}
		if s == word || s == long {
			for j, op := range []Operator{Shl, Shr, Ushr} {
				def(bc.Ishl+2*bc.Op(j)+n, 1, s, word, s, arithmetic(op, s))
			}
			for j, op := range []Operator{And, Or, Xor} {
				def(bc.Iand+2*bc.Op(j)+n, 1, s, s, s, arithmetic(op, s))
			}
		}
	}
	def(bc.Return, 1, ____, ____, leaves, (*generator).returnVoid)
	def(bc.Iinc, 2, ____, ____, ____, (*generator).increment)

	for op, a := range map[bc.Op]access{bc.Iaload: accessInt, bc.Laload: accessLong, bc.Faload: accessFloat,
		bc.Daload: accessDouble, bc.Baload: accessByte, bc.Caload: accessChar, bc.Saload: accessShort} {
		def(op, 1, word, word, stateOf(a.kind()), loadElement(a))
	}
	for op, a := range map[bc.Op]access{bc.Iastore: accessInt, bc.Lastore: accessLong, bc.Fastore: accessFloat,
		bc.Dastore: accessDouble, bc.Bastore: accessByte, bc.Castore: accessChar, bc.Aastore: accessReference} {
		def(op, 1, word, stateOf(a.kind()), ____, storeElement(a))
	}
	def(bc.Arraylength, 1, ____, word, word, (*generator).arrayLength)

	def(bc.Pop, 1, ____, word, ____, func(*generator) {})
	def(bc.Pop2, 1, ____, long, ____, func(*generator) {})
	def(bc.Dup, 1, ____, word, word, func(g *generator) { g.Push(Tos) })
	def(bc.DupX1, 1, ____, ____, ____, shuffle("ab", "bab"))
	def(bc.DupX2, 1, ____, ____, ____, shuffle("abc", "cabc"))
	def(bc.Dup2, 1, ____, ____, ____, shuffle("ab", "abab"))
	def(bc.Dup2X1, 1, ____, ____, ____, shuffle("abc", "bcabc"))
	def(bc.Dup2X2, 1, ____, ____, ____, shuffle("abcd", "cdabcd"))
	def(bc.Swap, 1, ____, ____, ____, shuffle("ab", "ba"))

	next := bc.I2l
	for _, from := range []state{word, long, float, double} {
		for _, to := range []state{word, long, float, double} {
			if from != to {
				def(next, 1, ____, from, to, convert(from, to))
				next++
			}
		}
	}
	def(bc.I2b, 1, ____, word, word, narrow(accessByte))
	def(bc.I2c, 1, ____, word, word, narrow(accessChar))
	def(bc.I2s, 1, ____, word, word, narrow(accessShort))
	quick(opToBoolean, "i2z", 1, ____, word, word, narrow(accessBoolean))

	def(bc.Lcmp, 1, long, long, word, compare(long, 0))
	def(bc.Fcmpl, 1, float, float, word, compare(float, -1))
	def(bc.Fcmpg, 1, float, float, word, compare(float, 1))
	def(bc.Dcmpl, 1, double, double, word, compare(double, -1))
	def(bc.Dcmpg, 1, double, double, word, compare(double, 1))
	for i, c := range []Condition{Equal, NotEqual, Less, GreaterEqual, Greater, LessEqual} {
		def(bc.Ifeq+bc.Op(i), words.branch, ____, word, ____, ifZero(c))
		def(bc.IfIcmpeq+bc.Op(i), words.branch, word, word, ____, ifCompare(c))
	}
	def(bc.Goto, 2, ____, ____, leaves, (*generator).jump)
	quick(opGotoLoop, "goto loop", 2, ____, ____, leaves, (*generator).jumpToLoop)
	quick(opLoop, "loop", words.loop, ____, ____, ____, (*generator).loopHeader)
	def(bc.Ret, 1, ____, ____, leaves, (*generator).returnFromSubroutine)
	def(bc.Tableswitch, 3, ____, word, leaves, (*generator).tableSwitch)
	def(bc.Lookupswitch, 3, ____, word, leaves, (*generator).lookupSwitch)
	def(bc.Athrow, 1, ____, word, leaves, (*generator).throwTos)

	def(bc.Getfield, 2, ____, ____, leaves, (*generator).resolve)
	def(bc.Putfield, 2, ____, ____, leaves, (*generator).resolve)
	def(bc.Getstatic, 3, ____, ____, leaves, (*generator).resolve)
	def(bc.Putstatic, 3, ____, ____, leaves, (*generator).resolve)
	for a := range accesses {
		s, kind := stateOf(a.kind()), a.kind().String()
		for action, name := range map[fieldAction]string{get: kind, getVolatile: "volatile " + kind} {
			if a.kind() != classfile.Reference {
				quick(fieldOp(false, action, a), "getfield "+name, 2, ____, word, s, getField(a, action))
				quick(fieldOp(true, action, a), "getstatic "+name, 3, ____, ____, s, getStatic(a, action))
			}
		}
		for action, name := range map[fieldAction]string{put: kind, putVolatile: "volatile " + kind} {
			quick(fieldOp(false, action, a), "putfield "+name, 2, word, s, ____, putField(a, action))
			quick(fieldOp(true, action, a), "putstatic "+name, 3, ____, s, ____, putStatic(a, action))
		}
	}

	for op := bc.Invokevirtual; op <= bc.Invokedynamic; op++ {
		def(op, words.call, ____, ____, leaves, (*generator).resolve)
	}
	for kind, name := range []string{"static", "direct", "virtual", "interface", "checked", "handle", "dynamic"} {
		for result, resultName := range stateNames {
			quick(callOp(CallKind(kind), state(result)), fmt.Sprintf("call %s %s", name, resultName), words.call, ____, ____, state(result), call(CallKind(kind)))
		}
	}

	def(bc.New, 3, ____, ____, leaves, (*generator).resolve)
	quick(opNew, "new quickly", 3, ____, ____, word, (*generator).newInstance)
	quick(opEarlyField, "early field", 3, ____, ____, leaves, early((*generator).classOfStatic))
	quick(opEarlyCall, "early call", words.call, ____, ____, leaves, early((*generator).classOfCallee))
	quick(opEarlyNew, "early new", 3, ____, ____, leaves, early(func(g *generator, dst Register) { g.loadWord(dst, 1) }))
	def(bc.Anewarray, 3, ____, ____, leaves, (*generator).resolve)
	def(bc.Newarray, 3, ____, word, word, (*generator).newArray)
	def(bc.Multianewarray, 3, ____, ____, leaves, (*generator).resolve)
	quick(opMultiArray, "multianewarray quickly", 3, ____, ____, word, (*generator).newMultiArray)
	def(bc.Checkcast, 2, ____, word, word, (*generator).resolveUnlessNull)
	def(bc.Instanceof, 2, ____, word, word, (*generator).resolveUnlessNull)
	quick(opCheckcast, "checkcast quickly", 2, ____, word, word, (*generator).checkCast)
	quick(opInstanceof, "instanceof quickly", 2, ____, word, word, (*generator).instanceOf)

	def(bc.Monitorenter, 1, ____, word, ____, (*generator).monitorEnter)
	def(bc.Monitorexit, 1, ____, word, ____, (*generator).monitorExit)
	quick(opRelease, "release", 1, ____, ____, ____, (*generator).release)

	for _, op := range append(ops(bc.Sipush, bc.Iload, bc.Lload, bc.Fload, bc.Dload), opWord, opLong, opDouble) {
		table[op].onlyPushes = true
	}
	return table
}
