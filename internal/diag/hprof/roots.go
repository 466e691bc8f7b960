package hprof

// Threads, their stacks, and the roots. A thread's serial is its position among the living, and that of its trace
// follows noTrace in the same order.

import (
	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func (d *dumper) frameNames(m *object.Method) body {
	c := m.Class()
	return body{}.id(d.text(m.Name())).id(d.text(m.Descriptor())).id(d.text(c.Pool().SourceFile(c.Attributes)))
}

func (d *dumper) frameStrings() {
	for _, t := range threads.Alive(d.world) {
		for a := range t.Activations() {
			d.frameNames(a.Method)
		}
	}
}

func (d *dumper) stackTraces() {
	const nativeLine = -3
	traces := []body{body{}.serial(noTrace).serial(0).u4(0)}
	for i, t := range threads.Alive(d.world) {
		var frames body
		for a := range t.Activations() {
			line := a.Method.Line(a.BCI)
			if a.Method.IsNative() {
				line = nativeLine
			}
			d.frames++
			d.record(tagFrame, append(body{}.id(d.frames), d.frameNames(a.Method)...).serial(serial(a.Method.Class().Serial)).u4(line))
			frames = frames.id(d.frames)
		}
		traces = append(traces, append(body{}.serial(noTrace+serial(i+1)).serial(serial(i+1)).u4(len(frames)/idSize), frames...))
	}
	for _, trace := range traces {
		d.record(tagTrace, trace)
	}
}

// visitor calls a function with each root that is not null.
type visitor func(object.Ref)

func (v visitor) Slot(slot *object.Ref) {
	if *slot != 0 {
		v(*slot)
	}
}
func (v visitor) Class(*object.Class) {}
func (v visitor) Keep([]object.Ref)   {}

func (d *dumper) roots(visitHandles func(heap.Visitor)) {
	explained := map[object.Ref]bool{}
	root := func(tag byte, more body) visitor {
		return func(r object.Ref) {
			explained[r], d.segment = true, append(d.start(tag, refID(r)), more...)
		}
	}
	for _, c := range d.classes {
		if c.Loader.Get().Pins > 0 {
			root(rootSystemClass, nil)(c.Mirror().Get().Ref())
		}
	}
	var maps frame.Maps
	for i, t := range threads.Alive(d.world) {
		root(rootThread, body{}.serial(serial(i+1)).serial(noTrace+serial(i+1)))(t.Object)
		for f, depth := range frames(t) {
			maps.VisitFrame(f, root(rootJavaFrame, body{}.serial(serial(i+1)).u4(depth)))
		}
		for o := range t.OwnedMonitors() {
			root(rootMonitor, nil)(o.Ref())
		}
	}
	visitHandles(root(rootGlobalHandle, body{}.id(0)))
	d.world.VisitRoots(visitor(func(r object.Ref) {
		if !explained[r] {
			root(rootUnknown, nil)(r)
		}
	}))
}

// frames yields the frames that run Java methods, each with the position in the trace of its innermost one.
func frames(t *thread.Thread) func(func(frame.Frame, int) bool) {
	return func(yield func(frame.Frame, int) bool) {
		depth := 0
		for f := range frame.Walk(t.Range(), t.Anchor) {
			methods := 1
			if kind := f.Kind(); kind == frame.Compiled {
				methods = int(f.Site().Scopes)
			} else if kind != frame.Interpreted {
				continue
			}
			if !yield(f, depth) {
				return
			}
			depth += methods
		}
	}
}
