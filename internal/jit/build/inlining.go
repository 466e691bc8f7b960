package build

// Which calls are inlined. Sizes are in bytes of bytecode, and frequencies are relative to the compiled method's entry.

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	trivialSize   = 12
	smallSize     = 40
	warmFrequency = 0.02
	hotFrequency  = 0.2
	longestChain  = 60
)

// budget is how far a compilation goes for a call.
type budget struct {
	size   int // of the callee
	code   int // bytes of machine code, beyond which the callee is left as it is
	depth  int
	values int // in the graph so far
}

// budgetHere is larger for a frequent call, and much larger in a method that has stayed hot. Most methods do not, and a
// program that is starting waits for its first compilations.
func (b *Builder) budgetHere() budget {
	switch frequency := b.frequency(); {
	case frequency < warmFrequency:
		return budget{}
	case frequency < hotFrequency && !b.request.Hot:
		return budget{size: smallSize, code: 600, depth: 10, values: 600}
	case frequency < hotFrequency:
		return budget{size: smallSize, code: 1800, depth: 10, values: 1800}
	case !b.request.Hot:
		return budget{size: 100, code: 600, depth: 10, values: 600}
	default:
		return budget{size: 450, code: 4000, depth: 16, values: 4500}
	}
}

// mostValues is where even forced inlining ends. An operation on vectors is a hundred values that mostly fold away, and
// is very slow unless all of it is inlined.
func (b *Builder) mostValues() int {
	if len(b.g.Boxes) > 0 {
		return 30000
	}
	return 9000
}

func (b *Builder) isAlwaysInlined(m *object.Method) bool {
	return m.Is(object.ForceInline) || len(b.analysis(m).Bytes) <= trivialSize || len(b.g.Boxes) > 0 && b.passesVectors(m) ||
		m.Is(object.HiddenFrame) && strings.HasPrefix(m.Class().Name(), "java/lang/invoke/")
}

func mentionsVectors(descriptor string) bool {
	return strings.Contains(descriptor, "Ljdk/incubator/vector/")
}

// passesVectors reports whether a program's method takes or returns vectors, which a call would have to box.
func (b *Builder) passesVectors(m *object.Method) bool {
	return b.analysis(m).usesVectors && !m.Class().DefiningLoader().IsBoot() && mentionsVectors(m.Descriptor())
}

// isVectorKernel reports whether a method loops over vectors of its own. It is left to a compilation of its own, where
// no limit cuts its inlining short.
func (b *Builder) isVectorKernel(m *object.Method) bool {
	code := b.analysis(m)
	return code.usesVectors && !mentionsVectors(m.Descriptor()) && slices.ContainsFunc(code.plan.changes, func(s localSet) bool { return s != nil })
}

func (b *Builder) shouldInline(m *object.Method) bool {
	if !b.inlines || !b.Interpreter.HasTranslated(m) || m.Is(object.DontInline) || !b.MayInline(m) ||
		m.Is(object.ChangesCurrentThread) && !b.changesCurrentThread() ||
		b.stackBytes+int(m.FrameBytes+m.ArgBytes) > thread.LargestUnchecked || b.size() > b.mostValues() {
		return false
	}
	recursion, chain := 0, 0
	for s := b.scope; s != nil; s = s.caller {
		chain++
		if s.method == m && !m.Is(object.HiddenFrame) {
			recursion++
		}
	}
	size, most := len(m.Code().Bytes), b.budgetHere()
	isSmall := size <= max(most.size, trivialSize)
	switch {
	case recursion > b.mostRecursion(size) || chain >= longestChain || !isSmall && !m.Is(object.ForceInline|object.HiddenFrame) && len(b.g.Boxes) == 0 || b.analysis(m).err != nil:
		return false
	case b.isAlwaysInlined(m):
		return true
	default:
		return isSmall && !b.isVectorKernel(m) && b.depth < most.depth && b.size() <= most.values && b.CodeSize(m) <= most.code
	}
}

// mostRecursion is how often a method of some size is inlined in itself. A small one is little more than its calls.
func (b *Builder) mostRecursion(size int) int {
	if b.request.Hot && size <= 2*smallSize {
		return 2
	}
	return 1
}

// size leaves the counters out, so that a survey inlines what the code after it will.
func (b *Builder) size() int { return len(b.g.Values) - b.counters }
