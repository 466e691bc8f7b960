package ir

import (
	"fmt"
	"strings"
)

// VectorBytes is the size of a vector.
const VectorBytes = 32

// VectorLoop is the body of a Vectors: straight code that does several iterations of a loop at once.
//
// The arguments of the Vectors are the number of iterations, which is a positive multiple of Lanes; then an array
// and the index of the first vector for each of the Streams; and then the values that Param steps name.
type VectorLoop struct {
	Lanes int
	// Down makes each vector lie before the last in its arrays.
	Down bool
	// Streams has the element size of each run of elements that the loop walks.
	Streams []int
	Steps   []Step
	// Results are the steps whose lanes Lane reads afterwards, laid end to end.
	Results []StepID
}

// StepID is one more than a step's index. Zero is none.
type StepID int16

// Step is an operation on each lane. These differ from the scalar operations of the same name:
//
//	Param              the value at position Aux after the streams, in each lane
//	Lane               the lane's own number
//	LoadElement        elements of Size bytes from the stream Stream, Aux elements on; StoreElement (value) likewise
//	Mul                with a Size of 4, multiplies the low halves of longs
//	Shl, Shr, Ushr     shift by their second argument, which is in range, or else by Aux
//	Test (x, y)        is all ones if Cond holds: Equal or Greater, or for floating point Equal or GreaterEqual
//	Convert            gives the least int for floating point that is NaN or out of range, unless masm.VectorsTruncateAsJava
//	Select (mask, yes, no)
type Step struct {
	Aux  int64
	Args [3]StepID
	Op   Op
	// Type is that of the result, or of the value that is stored.
	Type Type
	Cond Cond
	// Width is the size of a lane. That of an Int is less than 4 if only its low bits matter.
	Width, Size, Stream int
	Unsigned            bool
	// Once puts the step before the loop. Updates, if set, is the step whose vector takes this one's result.
	Once    bool
	Updates StepID
}

// Step returns a step. The pointer is good until the next step is added.
func (l *VectorLoop) Step(s StepID) *Step { return &l.Steps[s-1] }

func (l *VectorLoop) String() string {
	var text strings.Builder
	for i, s := range l.Steps {
		fmt.Fprintf(&text, "\n        s%d %s x%d = %s %v #%d", i+1, s.Type, l.Lanes, s.Op, s.Args, s.Aux)
		if s.Op == LoadElement || s.Op == StoreElement {
			fmt.Fprintf(&text, " in stream %d", s.Stream)
		}
		if s.Updates != 0 {
			fmt.Fprintf(&text, " into s%d", s.Updates)
		} else if s.Once {
			text.WriteString(" once")
		}
	}
	return text.String()
}
