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

	"github.com/bromovm/bromo/internal/cpu/x86"
	"github.com/bromovm/bromo/internal/os/signals"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// The handler's view of memory.
const (
	faultedOffset = unsafe.Offsetof(thread.Block{}.Faulted)
	limitOffset   = unsafe.Offsetof(thread.Block{}.Limit)
	rangeCount    = 1 << (47 - 32) // Linux maps nothing higher unless it is asked to
)

var (
	// guarded is nonzero for the upper half of each address that lies in a VM's code.
	guarded [rangeCount]atomic.Uint32
	// previousHandlers get every other fault.
	previousHandlers signals.FaultHandlers

	installHandler = sync.OnceValue(func() error { return signals.InterceptFaults(faultHandlerAddress(), &previousHandlers) })
)

func faultHandlerAddress() uintptr

// CatchFaults makes a range's code survive its bad accesses, until stop is called.
func CatchFaults(a *arena.Arena) (stop func(), err error) {
	entry := &guarded[uintptr(a.Start)>>32]
	entry.Store(1)
	return func() { entry.Store(0) }, installHandler()
}

// signalContext is the start of the kernel's ucontext_t.
//
//nolint:unused // the assembly passes it
type signalContext struct {
	_         [5]uint64
	registers [16]uint64 // r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp
	pc        unsafe.Pointer
}

// skipAccess steps over the instruction that faulted. A load gives zero, because compiled code trusts the range of a
// narrow value. It runs on the signal stack, where Go must not look at the goroutine.
//
//go:nosplit
//go:norace
//go:nocheckptr
//nolint:unused // the assembly calls it
func skipAccess(context *signalContext) (skipped bool) {
	const places = "\x0d\x0e\x0c\x0b\x0f\x0a\x09\x08\x00\x01\x02\x03\x04\x05\x06\x07" // by the CPU's numbers
	access := x86.DecodeAccess((*[2 * x86.MaxLength]byte)(context.pc))
	if access.Loads {
		context.registers[places[access.Target&15]&15] = 0
	}
	*(*uintptr)(unsafe.Pointer(&context.pc)) += uintptr(access.Length) // with no write barrier
	return access.Length > 0
}
