// Package profile samples what Java threads run and allocate, and writes it in pprof's format.
//
// A thread takes its own samples (thread/observe.go). Its stack becomes names and lines at once, because the classes
// may be unloaded before the profile ends.
package profile

import (
	"encoding/binary"
	"strings"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// maxDepth is how many of a stack's innermost frames a sample keeps.
const maxDepth = 1024

// id numbers the functions and the locations of a profile, from one.
type id uint64

type function struct{ name, systemName, file string }

type line struct {
	function id
	number   int
}

// location is one frame, with the methods that are inlined in it first.
type location []line

type label struct{ key, value string }

type sample struct {
	stack  []id
	labels []label
	values [2]float64
}

type unit struct{ kind, unit string }

// recording gathers the samples of one profile.
type recording struct {
	start      time.Time
	units      [2]unit
	periodUnit unit
	period     int64

	mu        sync.Mutex
	functions interned[function, function]
	locations interned[string, location]
	samples   interned[string, *sample]
	// Kept for their capacity.
	stack       []id
	activations []frame.Activation
	key         []byte
}

// interned numbers values by their keys.
type interned[K comparable, V any] struct {
	ids    map[K]id
	values []V
}

func (in *interned[K, V]) add(key K, value V) id {
	if in.ids == nil {
		in.ids = map[K]id{}
	}
	if in.ids[key] == 0 {
		in.values = append(in.values, value)
		in.ids[key] = id(len(in.values))
	}
	return in.ids[key]
}

// walk appends a thread's frames to r.stack. Like a stack trace, it leaves out the JDK's hidden methods.
// With withoutCallee it leaves out the innermost method too.
func (r *recording) walk(t *thread.Thread, withoutCallee bool) {
	add := func(m *object.Method, bci int) {
		if !withoutCallee && !m.Is(object.HiddenFrame) {
			r.activations = append(r.activations, frame.Activation{Method: m, BCI: bci})
		}
		withoutCallee = false
	}
	for f := range frame.Walk(t.Range(), t.Anchor) {
		if len(r.stack) >= maxDepth {
			r.pushNote("truncated")
			return
		}
		r.activations = r.activations[:0]
		switch f.Kind() {
		case frame.Interpreted:
			add(f.Method(), f.BCI())
		case frame.Compiled:
			for scope := range f.Site().State {
				add(scope.Method.Get(), int(scope.BCI))
			}
		}
		if len(r.activations) > 0 {
			r.stack = append(r.stack, r.locate(r.activations))
		}
	}
}

func (r *recording) locate(activations []frame.Activation) id {
	r.key = r.key[:0]
	for _, a := range activations {
		r.key = binary.LittleEndian.AppendUint32(r.key, a.Method.Class().Serial) // an offset alone may be reused
		r.key = binary.LittleEndian.AppendUint32(r.key, uint32(arena.PtrTo(a.Method)))
		r.key = binary.LittleEndian.AppendUint16(r.key, uint16(a.BCI))
	}
	if known := r.locations.ids[string(r.key)]; known != 0 {
		return known
	}
	var l location
	for _, a := range activations {
		f := describe(a.Method)
		l = append(l, line{r.functions.add(f, f), max(a.Method.Line(a.BCI), 0)})
	}
	return r.locations.add(string(r.key), l)
}

// describe gives the file's path within a source tree, for pprof's -source_path.
func describe(m *object.Method) function {
	c := m.Class()
	name, file := c.String()+"."+m.Name(), c.Pool().SourceFile(c.Attributes)
	if file != "" && c.Package() != "" {
		file = c.Package() + "/" + file
	}
	return function{mutf8.ToUTF8(name), mutf8.ToUTF8(name + m.Descriptor()), strings.Clone(mutf8.ToUTF8(file))}
}

// pushNote appends a frame that is no Java method.
func (r *recording) pushNote(note string) {
	f := function{name: "[" + note + "]"}
	r.stack = append(r.stack, r.locations.add(f.name, location{{function: r.functions.add(f, f)}}))
}

// commit adds values to the sample of r.stack and those labels, and empties the stack.
func (r *recording) commit(count, amount float64, labels ...label) {
	r.key = binary.AppendUvarint(r.key[:0], uint64(len(r.stack)))
	for _, l := range r.stack {
		r.key = binary.AppendUvarint(r.key, uint64(l))
	}
	for _, l := range labels {
		r.key = append(append(r.key, l.value...), 0)
	}
	known := r.samples.ids[string(r.key)]
	if known == 0 {
		known = r.samples.add(string(r.key), &sample{stack: append([]id(nil), r.stack...), labels: labels})
	}
	s := r.samples.values[known-1]
	s.values[0] += count
	s.values[1] += amount
	r.stack = r.stack[:0]
}
