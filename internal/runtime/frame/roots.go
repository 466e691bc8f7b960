package frame

import (
	"fmt"

	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Maps finds the references in frames. A method is analysed when a collection first meets it.
// The zero Maps is ready, and only the collector uses it.
type Maps struct {
	analyses map[*object.Method]*flow.Analysis
	slots    map[Activation][]int
}

// Forget drops all maps, because some may describe methods that are gone.
func (m *Maps) Forget() { *m = Maps{} }

// VisitRoots shows v the references and classes that a stack holds.
func (m *Maps) VisitRoots(base arena.Base, a Anchor, v heap.Visitor) {
	for f := range Walk(base, a) {
		m.VisitFrame(f, v)
	}
}

// VisitFrame is VisitRoots for one frame.
func (m *Maps) VisitFrame(f Frame, v heap.Visitor) {
	switch f.Kind() {
	case Entry:
		v.Slot(&f.Wrapper().Receiver)
		v.Class(f.Wrapper().Callee.In(f.base).Class())
	case Interpreted:
		v.Class(f.Method().Class())
		// A map describes the frame before its instruction, which may have popped some operands by now.
		size := f.LocalCount() + f.Depth()
		for _, i := range m.References(f) {
			if i < size {
				v.Slot(At[object.Ref](f.slot(i)))
			}
		}
	case Compiled:
		site := f.Site()
		v.Keep(site.Blob.Get().Objects.Get())
		for _, l := range site.Refs() {
			v.Slot(At[object.Ref](f.Locate(l)))
		}
	}
}

// slot numbers the locals and then the operands, as package flow does.
func (f Frame) slot(i int) Address {
	if locals := f.LocalCount(); i >= locals {
		return f.Operand(i - locals)
	}
	return f.Local(i)
}

// References lists the locals and operands of an interpreted frame that the collector keeps up to date.
func (m *Maps) References(f Frame) []int {
	const beforeStart = -1
	at := Activation{f.Method(), beforeStart}
	if f.HasStarted() {
		at.BCI = f.BCI()
	}
	slots, known := m.slots[at]
	if known {
		return slots
	}
	if m.slots == nil {
		m.slots, m.analyses = map[Activation][]int{}, map[*object.Method]*flow.Analysis{}
	}
	if at.BCI == beforeStart {
		slots = flow.ReferenceArguments(at.Method.Descriptor(), at.Method.IsStatic())
	} else {
		analysis := m.analyse(at.Method)
		slots = analysis.References(at.BCI, func(i int) uint32 {
			if i >= f.LocalCount()+f.Depth() { // dropped by an exception
				return 0
			}
			return *At[uint32](f.slot(i))
		})
		if analysis.HasSubroutines() {
			return slots
		}
	}
	m.slots[at] = slots
	return slots
}

func (m *Maps) analyse(method *object.Method) *flow.Analysis {
	analysis := m.analyses[method]
	if analysis == nil {
		var err error
		if analysis, err = flow.Analyze(FlowMethod(method)); err != nil {
			panic(fmt.Errorf("unverified method %s has no reference map: %w", method, err))
		}
		m.analyses[method] = analysis
	}
	return analysis
}

// FlowMethod describes a method to package flow.
func FlowMethod(m *object.Method) flow.Method {
	return flow.Method{Pool: m.Pool(), Code: m.Code(), Descriptor: m.Descriptor(), Static: m.IsStatic()}
}

// LiveReferences lists the slots that the collector keeps up to date at a bytecode of a method with no subroutines.
func LiveReferences(m *object.Method, bci int) ([]int, error) {
	analysis, err := flow.Analyze(FlowMethod(m))
	if err != nil {
		return nil, err
	}
	return analysis.References(bci, nil), nil
}
