package routines

// Deoptimization replaces the compiled frame on top of the stack with an interpreted frame for each of its scopes.
// It reads all the values first, because the new frames overwrite the old one.
//
// The outermost new frame returns to the compiled frame's caller. An interpreted caller, the call stub and an adapter
// all restore their own stack pointers, so the frame goes right below theirs. A compiled caller does not, so then the
// old frame's first two words stay as an adapter frame.
//
// If there is no room for what the compiler had removed, no handler could run as it was written. The frame is then
// discarded, and the error is its caller's.

import (
	"math/rand/v2"
	"slices"

	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// scope is an interpreted frame that is yet to be built.
type scope struct {
	compiled.Scope
	slots  []uint64 // the locals, then the operands
	elided []elidedLock
}

type elidedLock struct {
	position int // among its scope's locks
	object   object.Handle
}

// deoptimize serves a trap, or the return to a frame that was redirected.
func (r *Runtime) deoptimize(f frame.Frame) error {
	site, resumptions := f.Site(), &r.code.Interpreter.Resumptions
	resume := resumptions.Again
	var result object.Value
	if kind := classfile.Kind(site.Result); site.Resumption == compiled.AfterCall {
		resume = resumptions.AfterCall(kind)
		switch kind {
		case classfile.Reference:
			result = r.Handle(r.object(0)).Value()
		case classfile.Float, classfile.Double:
			result.Bits = r.Arguments[1]
		default:
			result.Bits = r.Arguments[0]
		}
	}
	compileAgain := r.code.Compiler.Trapped(site, site.Reason)
	_, err := r.rebuild(f, resume, false)
	if err != nil {
		r.discard(f, false)
	}
	r.shake()
	if compileAgain {
		r.code.Compiler.Serve(r.Thread)
	}
	r.Result, r.VMResult = result.Bits, result.Handle.Get().Ref()
	return err
}

// discard pops a compiled frame, and releases its locks.
func (r *Runtime) discard(f frame.Frame, throwing bool) {
	r.UnlockTo(r.LockTop - f.Site().HeldLocks(throwing)*thread.LockEntrySize)
	caller := f.Caller()
	r.Anchor = frame.Anchor{SP: caller.Resume, FP: caller.FP}
}

// shake sets how many more guards and native calls pass before one deoptimizes for no reason.
func (r *Runtime) shake() {
	if rate := r.code.ShakeRate; rate > 0 {
		r.Shake = int32(rand.IntN(2 * rate))
	}
}

// shakeFrames redirects some of the thread's compiled frames, now and then.
func (r *Runtime) shakeFrames() {
	r.Shake--
	if r.Shake >= 0 {
		return
	}
	r.shake()
	const nearest = 20
	depth := 0
	for f := range frame.Walk(r.Range(), r.Anchor) {
		if f.Kind() == frame.Compiled && rand.IntN(2) == 0 {
			f.Redirect()
		}
		depth++
		if depth == nearest {
			return
		}
	}
}

// rebuild returns the new top frame, which will go on at resume. After an error the old frame is as it was.
func (r *Runtime) rebuild(f frame.Frame, resume arena.Code, throwing bool) (frame.Frame, error) {
	site := f.Site()
	objects, err := r.materialize(func() frame.Frame { return f })
	if err != nil {
		return f, err
	}
	r.scopes, r.slots = r.scopes[:0], r.slots[:0]
	elidedLocks := 0
	for s, values := range site.State {
		m := s.Method.Get()
		size := int(m.ArgBytes+m.LocalBytes)/object.SlotSize + int(s.Depth)
		r.slots = append(r.slots, make([]uint64, size)...)
		slots := r.slots[len(r.slots)-size:]
		var elided []elidedLock
		for _, l := range values {
			if l.Slot() >= size {
				elided = append(elided, elidedLock{l.Slot() - size, objects[l.Index()]})
			} else if l.IsWide() {
				slots[l.Slot()+1] = read(f, l, objects)
			} else {
				slots[l.Slot()] = read(f, l, objects)
			}
		}
		r.scopes = append(r.scopes, scope{*s, slots, elided})
		elidedLocks += len(elided)
	}
	if !r.CanLock(elidedLocks) {
		return f, throw.Bare(throw.StackOverflow)
	}
	r.applyAmendment(f)
	if throwing && site.Resumption == compiled.Locking {
		// The exception belongs to the monitorenter just before, or to the method's entry.
		top := &r.scopes[0]
		top.Locks--
		top.Word = uint32(interp.WordOf(top.Method.In(r.Range()), int(max(top.BCI, 1)-1)))
	}

	lockTop := r.LockTop - site.HeldLocks(throwing)*thread.LockEntrySize
	stack := f.StartReplacing()
	for i, s := range slices.Backward(r.scopes) {
		m, next := s.Method.In(r.Range()), resume
		if i > 0 {
			next = r.code.Interpreter.Resumptions.AfterCall(r.scopes[i-1].Method.In(r.Range()).Kind)
		}
		f = stack.PushInterpreted(m, s.slots, lockTop, next)
		f.SetWord(int(s.Word))
		for _, lock := range s.elided {
			r.LockAt(lockTop+uint32(lock.position)*thread.LockEntrySize, lock.object.Get())
			s.Locks++
		}
		lockTop += uint32(s.Locks) * thread.LockEntrySize
	}
	r.Anchor = frame.Anchor{SP: f.Resume, FP: f.FP}
	return f, nil
}

func read(f frame.Frame, l compiled.Location, objects []object.Handle) (bits uint64) {
	switch l.Place() {
	case compiled.InNumbers:
		bits = f.Site().Blob.Get().Numbers.Get()[l.Index()]
	case compiled.InObjects:
		bits = uint64(f.Site().Blob.Get().Objects.Get()[l.Index()])
	case compiled.Virtual:
		bits = uint64(objects[l.Index()].Get().Ref())
	default:
		bits = *frame.At[uint64](f.Locate(l))
	}
	if !l.IsWide() {
		bits = uint64(uint32(bits))
	}
	return bits
}

// materialize makes the objects that the compiler removed: all of them first, since that may move the others.
// A debugger may have made them already, or may show a copy of the frame, which must be found anew after a collection.
func (r *Runtime) materialize(find func() frame.Frame) (objects []object.Handle, err error) {
	if f := find(); f.Tag() != 0 {
		for _, root := range r.amendmentOf(f).objects {
			objects = append(objects, r.Handle(root.Get(r.Range())))
		}
		return objects, nil
	}
	site := find().Site()
	for o, fields := range site.Objects {
		made := realObject(find(), fields).In(r.Range())
		if class := o.Class.Get(); class.IsArray() {
			made, err = r.NewArray(class, int32(o.Length))
		} else if made.IsNull() {
			made, err = r.NewInstance(class)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, r.Handle(made))
	}
	f, i := find(), 0
	for _, fields := range site.Objects {
		if o := objects[i].Get(); realObject(f, fields) == 0 {
			for _, l := range fields {
				r.fill(o, l, read(f, l, objects))
			}
		}
		i++
	}
	return objects, nil
}

func realObject(f frame.Frame, fields []compiled.Location) object.Ref {
	for _, l := range fields {
		if l.Slot() == compiled.RealObject {
			return object.Ref(read(f, l, nil))
		}
	}
	return 0
}

// fill sets a field or an element of a new object.
func (r *Runtime) fill(o object.Object, l compiled.Location, bits uint64) {
	at := object.Offset(l.Slot())
	var kind classfile.Kind
	switch class := o.Class(); {
	case at == compiled.RealObject:
		return
	case l.IsWide(): // or several lanes of a vector
		kind = classfile.Long
	case class.IsArray():
		kind = class.Component.Get().Kind
	default:
		kind = class.FieldAt(at).Kind
	}
	if kind == classfile.Reference {
		o.SetObject(at, object.Ref(bits).In(r.Range()))
	} else {
		o.Store(uint64(at), kind, object.Value{Bits: bits})
	}
}
