package jdwp

import (
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// The depths of a step.
const (
	stepInto = iota
	stepOver
	stepOut
)

// step is a request to step. Each step that it completes starts the next. One that goes over or out watches only the
// methods that were on the stack, so whatever they call runs at full speed.
type step struct {
	request *request
	depth   int
	byLine  bool
	callers []*object.Method

	// Where the step started.
	height, line int
	hasLeft      bool // that frame

	// The frame of the last bytecode, which spares most of them a walk of the stack.
	lastFrame  frame.Address
	lastMethod *object.Method
	lastHeight int
}

func (x *exchange) readStep(r *request) {
	x.stepped = x.thread()
	need(statusOfThread(x.stepped.Get()) != thread.Terminated, invalidThread)
	only, size, depth := x.debuggee(x.stepped), x.in.int(), x.in.int()
	need((size == 0 || size == 1) && stepInto <= depth && depth <= stepOut, illegalArgument)
	s := &step{request: r, depth: depth, byLine: size == 1}
	r.thread, r.step = only, s
	r.filter(func(e *event) bool { return e.step == s })
}

// beginStep needs a stopped world. It takes the place of any other step of the thread.
func (x *exchange) beginStep(r *request) {
	s, scopes := r.step, x.stackOf(x.stepped).scopes
	x.takeRequests(func(other *request) bool { return other.step != nil && other.thread == r.thread })
	for _, scope := range scopes {
		s.callers = append(s.callers, scope.Method)
	}
	if len(scopes) > 0 {
		s.restart(scopes[0].Activation, len(scopes))
	}
}

func (s *step) restart(at frame.Activation, height int) {
	if s.height, s.line, s.hasLeft = height, at.Method.Line(at.BCI), false; hasOtherCode(at.Method) {
		s.line = -1 // the debugger knows no lines of it
	}
}

func (s *step) markCallers() {
	for _, m := range s.callers {
		m.Marks |= object.Watched
	}
}

func heightOf(t *thread.Thread) (height int) {
	for a := range t.CurrentActivations {
		if isShown(a.Method) {
			height++
		}
	}
	return height
}

// noteReturn hears that the innermost method is about to return.
func (s *step) noteReturn(t *thread.Thread) {
	s.hasLeft = s.hasLeft || s.heightAt(t) <= s.height
	s.lastMethod = nil
}

func (s *step) heightAt(t *thread.Thread) int {
	if f := t.LastFrame(); f.Kind() != frame.Interpreted {
		return heightOf(t)
	} else if f.FP != s.lastFrame || f.Method() != s.lastMethod {
		s.lastFrame, s.lastMethod, s.lastHeight = f.FP, f.Method(), heightOf(t)
	}
	return s.lastHeight
}

// isComplete hears of a bytecode. The request's filters may yet refuse the place, and then the next step goes on from it.
func (s *step) isComplete(t *thread.Thread, at frame.Activation) (complete bool) {
	height := s.heightAt(t)
	switch {
	case height < s.height || s.hasLeft:
		complete = true
	case height > s.height:
		complete = s.depth == stepInto && s.request.admitsClass(at.Method.Class()) && (!s.byLine || at.Method.Line(at.BCI) >= 0)
	case s.depth != stepOut:
		complete = !s.byLine || s.line < 0 || at.Method.Line(at.BCI) != s.line
	}
	if complete {
		s.restart(at, height)
	}
	return complete
}
