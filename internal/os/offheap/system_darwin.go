package offheap

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/os/libc"
)

func mincore(memory, pages []byte) error {
	_, err := libc.Call(libc.Mincore, uintptr(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory)), uintptr(unsafe.Pointer(unsafe.SliceData(pages))))
	return err
}
