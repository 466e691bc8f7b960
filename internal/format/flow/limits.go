package flow

import (
	"math"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// Hostile code can make the analysis quadratic or worse. Compilers' output stays
// far below these limits.
const (
	// maxGraphSize bounds the two things that can make a graph outgrow its code:
	// the edges to exception handlers, and the copies of subroutines.
	maxGraphSize = 1 << 20

	// maxWork bounds each pass, in words of liveness sets combined.
	maxWork = 1 << 28
	// shapeWork is what an instruction or a slot costs in the pass over stack shapes.
	shapeWork = 64

	// A method within both of these is cheap whatever it does, short of using subroutines.
	smallCode, fewHandlers = 2048, 32
)

// MayExceedLimits reports whether Analyze could refuse sound code, which has no
// subroutines, for its complexity. The collector cannot do without an analysis,
// so the verifier must try one on such code.
func MayExceedLimits(code classfile.Code) bool {
	return len(code.Bytes) > smallCode || code.Handlers.Len() > fewHandlers
}

func workLimit(code classfile.Code, hasSubroutines bool) int64 {
	if hasSubroutines || MayExceedLimits(code) {
		return maxWork
	}
	return math.MaxInt64
}

func errTooComplex(bci int) error {
	return &Error{bci, "Control flow is complex beyond this VM's limit"}
}
