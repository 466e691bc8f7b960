package stubs

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// The trampoline's view of the registers that it sets.
//
//nolint:unused // the assembly uses them
const (
	baseOffset     = unsafe.Offsetof(thread.Block{}.Base)
	elementsOffset = masm.ElementsOffset
)

var _ [object.ElementsOffset]byte = [masm.ElementsOffset]byte{} // they must be equal
