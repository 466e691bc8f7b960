package routines

// How a debugger reads and writes the locals of a thread that stands still.
//
// A compiled frame cannot be changed in place, and may lack objects that the compiler has removed. So it is redirected
// to deoptimize, and tagged with the number of an amendment: those objects, and the values that were written. The
// interpreted frames get both once control returns to the frame.

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/roots"
)

// Amendments are those of one VM.
type Amendments struct {
	Roots *roots.Table

	mu    sync.Mutex // never held across a safepoint
	byTag map[uint16]*amendment
}

type amendment struct {
	objects []*roots.Root
	written map[variable]writtenValue
}

// variable is a slot of a compiled frame's scope. A long or a double is in the second of its two.
type variable struct{ scope, slot int }

type writtenValue struct {
	bits   uint64
	object *roots.Root
}

// The errors of an access to a local.
var (
	ErrNoSuchLocal = errors.New("there is no such local")
	ErrWrongKind   = errors.New("the local holds another kind of value")
)

// Scope is an activation of a thread that stands still.
type Scope struct {
	frame.Activation
	// Frame finds its frame, after each time that objects may have moved.
	Frame func() frame.Frame
	// Inlined counts the activations that are further in, in the same frame.
	Inlined int
	// IsCopy says that the frame is not the thread's own, and cannot be written.
	IsCopy bool
}

// locate checks an access against what the collector takes the local for, and returns the slot that has the value.
func (r *Runtime) locate(s Scope, slot int, kind classfile.Kind) (_ int, err error) {
	f, count := s.Frame(), int(s.Method.ArgBytes+s.Method.LocalBytes)/object.SlotSize
	var references []int
	if f.Kind() == frame.Interpreted {
		count, references = f.LocalCount(), r.Maps.References(f)
	} else if references, err = frame.LiveReferences(s.Method, s.BCI); err != nil {
		return 0, err
	}
	last := slot + kind.Slots() - 1
	switch isReference := kind == classfile.Reference; {
	case slot < 0 || last >= count:
		return 0, ErrNoSuchLocal
	case slices.Contains(references, slot) != isReference || slices.Contains(references, last) != isReference:
		return 0, ErrWrongKind
	default:
		return last, nil
	}
}

// ReadLocal runs on any thread, which gets the handle.
func (r *Runtime) ReadLocal(s Scope, slot int, kind classfile.Kind) (object.Value, error) {
	at, err := r.locate(s, slot, kind)
	if err != nil {
		return object.Value{}, err
	}
	var bits uint64
	if f := s.Frame(); f.Kind() == frame.Interpreted {
		bits = *frame.At[uint64](f.Local(at))
	} else if written, found := r.amendmentOf(f).written[variable{s.Inlined, at}]; found {
		bits = r.bitsOf(written)
	} else if bits, err = r.readCompiled(s, slot); err != nil {
		return object.Value{}, err
	}
	if kind == classfile.Reference {
		return r.Handle(object.Ref(bits).In(r.Range())).Value(), nil
	}
	return object.Value{Bits: bits, Wide: kind.Slots() == 2}, nil
}

func (r *Runtime) readCompiled(s Scope, slot int) (_ uint64, err error) {
	var values []compiled.Location
	inlined := 0
	for _, values = range s.Frame().Site().State {
		if inlined++; inlined > s.Inlined {
			break
		}
	}
	i := slices.IndexFunc(values, func(l compiled.Location) bool { return l.Slot() == slot })
	if i < 0 {
		return 0, nil
	}
	var objects []object.Handle
	switch {
	case values[i].Place() != compiled.Virtual:
	case s.IsCopy:
		objects, err = r.materialize(s.Frame)
	default:
		if _, err = r.amend(s.Frame()); err == nil {
			objects, err = r.materialize(s.Frame)
		}
	}
	if err != nil {
		return 0, err
	}
	return read(s.Frame(), values[i], objects), nil
}

// WriteLocal runs on any thread.
func (r *Runtime) WriteLocal(s Scope, slot int, kind classfile.Kind, v object.Value) error {
	at, err := r.locate(s, slot, kind)
	switch f := s.Frame(); {
	case err != nil:
		return err
	case s.IsCopy:
		return ErrOpaque
	case f.Kind() == frame.Interpreted:
		*frame.At[uint64](f.Local(at)) = v.Bits | uint64(v.Handle.Get().Ref())
		return nil
	}
	a, err := r.amend(s.Frame())
	if err == nil {
		a.written[variable{s.Inlined, at}] = writtenValue{v.Bits, r.root(v.Handle)}
	}
	return err
}

func (r *Runtime) root(h object.Handle) *roots.Root {
	root := new(roots.Root)
	if !h.IsNull() {
		r.code.Amendments.Roots.Set(root, h.Get())
	}
	return root
}

func (r *Runtime) bitsOf(w writtenValue) uint64 {
	return w.bits | uint64(w.object.Get(r.Range()).Ref())
}

// amendmentOf is empty for a frame that has none.
func (r *Runtime) amendmentOf(f frame.Frame) amendment {
	tag, all := f.Tag(), &r.code.Amendments
	if tag == 0 {
		return amendment{}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	return *all.byTag[tag]
}

// amend gives a frame an amendment, unless it has one.
func (r *Runtime) amend(f frame.Frame) (amendment, error) {
	if f.Tag() != 0 {
		return r.amendmentOf(f), nil
	}
	objects, err := r.materialize(func() frame.Frame { return f })
	if err != nil {
		return amendment{}, err
	}
	a, all := amendment{written: map[variable]writtenValue{}}, &r.code.Amendments
	for _, o := range objects {
		a.objects = append(a.objects, r.root(o))
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byTag == nil {
		all.byTag = map[uint16]*amendment{}
	}
	for tag := uint16(1); tag < math.MaxUint16; tag++ {
		if all.byTag[tag] == nil {
			all.byTag[tag] = &a
			f.Redirect()
			f.SetTag(tag)
			return a, nil
		}
	}
	return amendment{}, ErrOpaque
}

// applyAmendment writes the debugger's values into the scopes that are about to replace a frame.
func (r *Runtime) applyAmendment(f frame.Frame) {
	for v, written := range r.amendmentOf(f).written {
		r.scopes[v.scope].slots[v.slot] = r.bitsOf(written)
	}
	r.forgetAmendment(f)
}

func (r *Runtime) forgetAmendment(f frame.Frame) {
	if tag, all := f.Tag(), &r.code.Amendments; tag != 0 {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.byTag, tag)
		f.SetTag(0)
	}
}
