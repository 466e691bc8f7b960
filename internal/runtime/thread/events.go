package thread

import (
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Events is the one list of what can be heard of a VM: by its own parts, its logs and its tools.
// Listeners run in the order in which they were added, on the thread where the event happens.
type Events struct {
	// Reading precedes the parsing of a class file, unless the class is hidden. A listener may call Java.
	Reading Listeners[func(*Thread, *ClassFile) error]
	// Redefined follows the redefining of classes. The world is still stopped.
	Redefined Listeners[func([]*object.Class)]
	// Defining precedes the publishing of a class, which may yet fail. Nothing else can see the class.
	Defining Listeners[func(*Thread, *object.Class)]
	// Loaded follows it, with where the class came from.
	Loaded Listeners[func(c *object.Class, source string)]
	// Linked follows the linking of a class.
	Linked Listeners[func(*Thread, *object.Class)]
	// Initialized follows a class's initializer, as if it were part of that.
	Initialized Listeners[func(*Thread, *object.Class) error]
	// Unloading precedes the freeing of a loader's classes. The world is stopped.
	Unloading Listeners[func(*object.Loader)]
	// Compiled follows the installing of code.
	Compiled Listeners[func(*compiled.Blob)]
	// Kept says that code has been given a keeper, which is a young object. No safepoint lies between the two.
	Kept Listeners[func(*compiled.Blob)]
	// Marking precedes a collection of the old space, so that roots can be dropped. The world is stopped.
	// After the last resort comes OutOfMemoryError.
	Marking Listeners[func(lastResort bool)]
	// Collected follows a collection. The world is still stopped.
	Collected Listeners[func(heap.Collection)]
	// Starting says that a thread starts another.
	Starting Listeners[func(t *Thread, child object.Handle)]
	// Sampled answers AskSample.
	Sampled Listeners[func(*Thread)]
	// Started and Ending are the first and the last that a platform thread does as a java.lang.Thread.
	Started, Ending Listeners[func(*Thread)]
	// Pausing and Paused surround a wait that keeps its thread. The first is heard only if the second has a listener.
	Pausing, Paused Listeners[func(*Thread, Pause)]
	// Dying follows the shutdown hooks, or precedes a halt.
	Dying Listeners[func(*Thread)]
	// OutOfMemory precedes an OutOfMemoryError of the VM's own. An error takes its place.
	OutOfMemory Listeners[func(t *Thread, message string) error]
	// Exiting says that the program asks to exit, before any shutdown hook runs. An error is thrown instead.
	Exiting Listeners[func(*Thread) error]
}

// Listeners are the functions that hear of one event. Any goroutine may add one at any time.
type Listeners[F any] struct{ list atomic.Pointer[[]F] }

// Add appends a listener.
func (l *Listeners[F]) Add(listener F) {
	for {
		old := l.list.Load()
		longer := append(slices.Clip(l.All()), listener)
		if l.list.CompareAndSwap(old, &longer) {
			return
		}
	}
}

// All returns the listeners. The caller must not change the slice.
func (l *Listeners[F]) All() []F {
	if list := l.list.Load(); list != nil {
		return *list
	}
	return nil
}
