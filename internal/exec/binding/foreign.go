package binding

import (
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Foreign is a VM's native code, as the rest of the VM sees it.
type Foreign interface {
	// Find looks for a method's body in C, and links the method to it. If there is none it returns nil.
	Find(*Env, *object.Method) (*Function, error)

	// Finish is the routine FinishNative, for a thread that is running.
	Finish(*Env, *object.Method) error

	// VisitRoots and the next two are those of heap.World, for the references that C holds.
	VisitRoots(heap.Visitor)
	VisitWeakRoots(heap.Visitor)
	Sweep(alive func(object.Ref) bool)

	// FirstLibrary names the first that the VM loaded, or is empty.
	FirstLibrary() string
	// Close ends the threads that C has attached, as soon as each is out of Java. The VM has stopped.
	Close()
	// Exit ends the process of a VM that has a FirstLibrary, as C expects: exit handlers run, and buffers are written.
	Exit(status int, wasHalted bool)
}

// Link numbers a function that was made while the VM ran, so that methods can be given it. No snapshot holds one.
type Link uint32

const firstLink Link = 1 << 31

// links is a table that is read with no lock.
type links struct {
	mu        sync.Mutex
	functions atomic.Pointer[[]*Function]
}

// NewLink adds a function, for the rest of the VM's life.
func (r *Registry) NewLink(f *Function) Link {
	r.links.mu.Lock()
	defer r.links.mu.Unlock()
	var all []*Function
	if old := r.links.functions.Load(); old != nil {
		all = *old
	}
	all = append(all, f)
	r.links.functions.Store(&all)
	return firstLink + Link(len(all)-1)
}

// Linked is the function of a Link.
func (r *Registry) Linked(l Link) *Function { return (*r.links.functions.Load())[l-firstLink] }

// Give makes the function a method's body, with a wrapper that does the same, or none. The zero Link has the method
// looked up again.
func (l Link) Give(m *object.Method, wrapper arena.Code) {
	atomic.StoreUint32(&m.Native, uint32(l))
	atomic.StoreUint32((*uint32)(&m.Wrapper), uint32(wrapper))
}
