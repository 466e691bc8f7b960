//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package stubs

// A bad access in generated code is one of Unsafe's, or one of a mapped file that has shrunk: all other checks are
// explicit. As on HotSpot, the handler steps over the instruction, and the thread's next poll throws InternalError.
// Nothing is unwound from inside the signal, so compiled code needs no description of its frame at each access.
//
// The handler and its two tables are the only state that VMs share.

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// The handler's view of memory.
const (
	faultedOffset = unsafe.Offsetof(thread.Block{}.Faulted)
	limitOffset   = unsafe.Offsetof(thread.Block{}.Limit)
	rangeCount    = 1 << (48 - 32) // no system maps anything higher unless it is asked to
)

var (
	// guarded is nonzero for the upper half of each address that lies in a VM's code.
	guarded [rangeCount]atomic.Uint32

	installHandler = sync.OnceValue(interceptFaults)
)

func faultHandlerAddress() uintptr

// CatchFaults makes a range's code survive its bad accesses, until stop is called.
func CatchFaults(a *arena.Arena) (stop func(), err error) {
	entry := &guarded[uintptr(a.Start)>>32]
	entry.Store(1)
	return func() { entry.Store(0) }, installHandler()
}
