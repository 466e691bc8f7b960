package thread

import "github.com/bromovm/bromo/internal/runtime/object"

const handlesPerBlock = 64

// handleStack holds a thread's handles in blocks, so that a slot never moves.
type handleStack struct {
	blocks []*[handlesPerBlock]object.Ref
	height int
}

func (s *handleStack) slot(i int) *object.Ref { return &s.blocks[i/handlesPerBlock][i%handlesPerBlock] }

// Handle keeps an object alive and reachable until the Go code returns to Java, or releases its handles.
func (t *Thread) Handle(o object.Object) object.Handle {
	if o.IsNull() {
		return object.Handle{}
	}
	s := &t.handles
	if s.height == len(s.blocks)*handlesPerBlock {
		s.blocks = append(s.blocks, new([handlesPerBlock]object.Ref))
	}
	slot := s.slot(s.height)
	*slot = o.Ref()
	s.height++
	return object.HandleAt(t.base, slot)
}

// Keep is Handle for the results of a call that returns an object and an error.
func (t *Thread) Keep(o object.Object, err error) (object.Handle, error) { return t.Handle(o), err }

// Handles is the number of handles in use, for ReleaseHandles.
func (t *Thread) Handles() int { return t.handles.height }

// ReleaseHandles frees the handles made since Handles returned height. An error may hold one of them.
func (t *Thread) ReleaseHandles(height int) { t.handles.height = height }
