package ffi

// A reference is the address of a slot, with its kind in the two low bits. A native method's arguments are local
// references too: their slots are those of the Java frame.

import (
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// The kinds. The first three are each one less than their jobjectRefType.
const (
	localKind = iota
	globalKind
	weakKind
	// classKind is the local reference to a static method's class. It is the class's own cell, so deleting it does nothing.
	classKind
	kindMask = 3
)

const slotsPerBlock = 256

// firstSearch is the size from which a frame is searched for slots that are free.
const firstSearch = 32

// slots are kept in blocks, so that none ever moves.
type slots struct {
	blocks []*[slotsPerBlock]object.Ref
	first  *[slotsPerBlock]object.Ref // of those, for generated code
	used   int
}

func (s *slots) at(i int) *object.Ref { return &s.blocks[uint(i)/slotsPerBlock][uint(i)%slotsPerBlock] }

func (s *slots) add() *object.Ref {
	if s.used == len(s.blocks)*slotsPerBlock {
		s.blocks = append(s.blocks, new([slotsPerBlock]object.Ref))
		s.first = s.blocks[0]
	}
	s.used++
	return s.at(s.used - 1)
}

// each passes on those that are not null.
func (s *slots) each(visit func(*object.Ref)) {
	for i := range s.used {
		if slot := s.at(i); *slot != 0 {
			visit(slot)
		}
	}
}

func (s *slots) holds(slot *object.Ref) bool {
	for i, block := range s.blocks {
		if offset := addressOf(slot) - addressOf(block); offset < unsafe.Sizeof(*block) {
			return i*slotsPerBlock+int(offset/object.RefSize) < s.used
		}
	}
	return false
}

// localTable is a stack of frames of local references. Deleting one only clears its slot. When a frame has grown
// enough to pay for it, a search finds those slots again.
type localTable struct {
	slots
	localFrame
	pushed []localFrame // the frames below those of PushLocalFrame
	free   []*object.Ref
	// irregular is false if start is all that there is to a frame, so that a wrapper can enter and leave one.
	irregular bool
}

type localFrame struct {
	start    int
	searchAt int // how many slots the frame may have before the next search
	depth    int // how many of pushed belong to outer native methods
}

// Where generated code finds an env's localTable.
const (
	usedOffset      = unsafe.Offsetof(env{}.locals) + unsafe.Offsetof(localTable{}.used)
	firstOffset     = unsafe.Offsetof(env{}.locals) + unsafe.Offsetof(localTable{}.first)
	startOffset     = unsafe.Offsetof(env{}.locals) + unsafe.Offsetof(localTable{}.start)
	irregularOffset = unsafe.Offsetof(env{}.locals) + unsafe.Offsetof(localTable{}.irregular)
)

// enter starts the frame of a native method, and returns the one before.
func (t *localTable) enter() localFrame {
	outer := t.localFrame
	t.localFrame, t.free = localFrame{start: t.used, depth: len(t.pushed)}, t.free[:0]
	return outer
}

// leave drops that frame, and any that C has left above it.
func (t *localTable) leave(outer localFrame) {
	for t.pop() { //nolint:revive // pop does the work
	}
	t.used, t.localFrame, t.free = t.start, outer, t.free[:0]
	t.irregular = t.searchAt > 0 || len(t.pushed) > 0
}

func (t *localTable) push() {
	t.pushed = append(t.pushed, t.localFrame)
	t.start, t.searchAt, t.free, t.irregular = t.used, 0, t.free[:0], true
}

// pop reports false if the native method has pushed no frame.
func (t *localTable) pop() bool {
	last := len(t.pushed) - 1
	if last < t.depth {
		return false
	}
	t.used, t.localFrame, t.pushed, t.free = t.start, t.pushed[last], t.pushed[:last], t.free[:0]
	return true
}

func (t *localTable) add(r object.Ref) (slot *object.Ref) {
	if size := t.used - t.start; len(t.free) == 0 && size >= max(t.searchAt, firstSearch) {
		for i := t.start; i < t.used; i++ {
			if *t.at(i) == 0 {
				t.free = append(t.free, t.at(i))
			}
		}
		t.searchAt, t.irregular = max(2*(size-len(t.free)), firstSearch), true
	}
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else {
		slot = t.slots.add()
	}
	*slot = r
	return slot
}

func (t *localTable) visit(v heap.Visitor) { t.each(v.Slot) }

// globalTable holds the global references of one kind.
type globalTable struct {
	mu    sync.Mutex // never held across a safepoint
	slots slots
	free  []*object.Ref
}

// add returns a new reference, or zero for null.
func (t *globalTable) add(o object.Object, kind uint64) uint64 {
	if o.IsNull() {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var slot *object.Ref
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else {
		slot = t.slots.add()
	}
	*slot = o.Ref()
	return uint64(addressOf(slot)) | kind
}

// remove passes over a reference of another kind, and a strong one that was removed already.
func (t *globalTable) remove(reference, kind uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slot := slotOf(reference); reference&kindMask == kind && (*slot != 0 || kind == weakKind) {
		*slot, t.free = 0, append(t.free, slot)
	}
}

func (t *globalTable) holds(slot *object.Ref) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.slots.holds(slot) && (*slot != 0 || !slices.Contains(t.free, slot))
}

func (t *globalTable) visit(visit func(*object.Ref)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.slots.each(visit)
}

func slotOf(reference uint64) *object.Ref { return at[object.Ref](reference &^ kindMask) }

// object follows a reference.
func (x *env) object(reference uint64) object.Object {
	if reference == 0 {
		return object.Object{}
	}
	return slotOf(reference).In(x.Range())
}

// handle keeps a reference's object. The reference itself might be weak, or be deleted meanwhile.
func (x *env) handle(reference uint64) object.Handle { return x.Handle(x.object(reference)) }

// nonNull is object for a reference that must not be null.
func (x *env) nonNull(reference uint64) (object.Object, error) {
	o := x.object(reference)
	if o.IsNull() {
		return o, throw.Bare(throw.NullPointer)
	}
	return o, nil
}

func (x *env) class(reference uint64) (*object.Class, error) {
	o, err := x.nonNull(reference)
	return o.Mirrored(), err
}

// local makes a local reference.
func (x *env) local(o object.Object) uint64 {
	if o.IsNull() {
		return 0
	}
	return uint64(addressOf(x.locals.add(o.Ref())))
}

// give is local for the results of a call.
func (x *env) give(o object.Object, err error) (uint64, error) {
	if err != nil {
		return 0, err
	}
	return x.local(o), nil
}

func pushLocalFrame(x *env, f *cabi.Frame) (uint64, error) {
	result, err := ensureLocalCapacity(x, f)
	if result == 0 {
		x.locals.push()
	}
	return result, err
}

func ensureLocalCapacity(x *env, f *cabi.Frame) (uint64, error) {
	const usualLimit = 1 << 16
	if capacity := int64(int32(f.Integers[1])); capacity < 0 || capacity > usualLimit && capacity > x.localLimit() {
		return failed, nil
	}
	return 0, nil
}

func (x *env) localLimit() int64 {
	if limit := x.Settings.Flags.Int("MaxJNILocalCapacity"); limit > 0 {
		return limit
	}
	return math.MaxInt32
}

func popLocalFrame(x *env, f *cabi.Frame) (uint64, error) {
	survivor := x.object(f.Integers[1])
	x.locals.pop()
	return x.local(survivor), nil
}

func newLocalRef(x *env, f *cabi.Frame) (uint64, error) { return x.local(x.object(f.Integers[1])), nil }

func deleteLocalRef(_ *env, f *cabi.Frame) (uint64, error) {
	if reference := f.Integers[1]; reference != 0 && reference&kindMask == localKind {
		*slotOf(reference) = 0
	}
	return 0, nil
}

func newGlobalRef(x *env, f *cabi.Frame) (uint64, error) {
	return x.bridge.strong.add(x.object(f.Integers[1]), globalKind), nil
}

func deleteGlobalRef(x *env, f *cabi.Frame) (uint64, error) {
	x.bridge.strong.remove(f.Integers[1], globalKind)
	return 0, nil
}

func newWeakGlobalRef(x *env, f *cabi.Frame) (uint64, error) {
	return x.bridge.weak.add(x.object(f.Integers[1]), weakKind), nil
}

func deleteWeakGlobalRef(x *env, f *cabi.Frame) (uint64, error) {
	x.bridge.weak.remove(f.Integers[1], weakKind)
	return 0, nil
}

func isSameObject(x *env, f *cabi.Frame) (uint64, error) {
	return boolean(x.object(f.Integers[1]).Ref() == x.object(f.Integers[2]).Ref()), nil
}

func getObjectRefType(x *env, f *cabi.Frame) (uint64, error) {
	if reference := f.Integers[1]; reference != 0 && x.isReference(reference) {
		return reference&kindMask%classKind + 1, nil
	}
	return 0, nil
}

// isReference reports whether the thread may use a reference that is not null.
func (x *env) isReference(reference uint64) bool {
	switch slot := slotOf(reference); reference & kindMask {
	case localKind:
		isArgument := x.Anchor.SP != 0 && uintptr(x.Anchor.SP) <= addressOf(slot) && addressOf(slot) < addressOf(x.Block)
		return (isArgument || x.locals.holds(slot)) && *slot != 0
	case globalKind:
		return x.bridge.strong.holds(slot)
	case weakKind:
		return x.bridge.weak.holds(slot)
	default:
		return addressOf(slot)-x.Base < arena.CardsStart
	}
}
