//go:build linux || darwin

package stubs

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/arm64"
)

// skipAccess steps over the instruction that faulted. A load gives zero, because compiled code trusts the range of a
// narrow value. It runs on the signal stack, where Go must not look at the goroutine.
//
//go:nosplit
//go:norace
//go:nocheckptr
//nolint:unused // the assembly calls it
func skipAccess(context *signalContext) (skipped bool) {
	first, second, isAccess := arm64.Written(*(*uint32)(context.pc))
	for _, r := range [...]arm64.Register{first, second} {
		if r < arm64.ZR {
			context.registers[r] = 0
		}
	}
	if isAccess {
		*(*uintptr)(unsafe.Pointer(&context.pc)) += arm64.InstructionSize // with no write barrier
	}
	return isAccess
}
