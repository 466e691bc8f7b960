//go:build linux || darwin || windows

package stubs

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/x86"
)

// skipAccess steps over the instruction that faulted. A load gives zero, because compiled code trusts the range of a
// narrow value. It runs on the signal stack, where Go must not look at the goroutine.
//
//go:nosplit
//go:norace
//go:nocheckptr
//nolint:unused // the assembly calls it
func skipAccess(context *signalContext) (skipped bool) {
	access := x86.DecodeAccess((*[2 * x86.MaxLength]byte)(context.pc))
	if access.Loads {
		context.registers[registerPlaces[access.Target&15]&15] = 0
	}
	*(*uintptr)(unsafe.Pointer(&context.pc)) += uintptr(access.Length) // with no write barrier
	return access.Length > 0
}
