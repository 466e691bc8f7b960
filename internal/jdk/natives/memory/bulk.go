package memory

import (
	"math/bits"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// bindBulk binds the natives for blocks of memory. The JDK checks their arguments, and turns a zero address into an
// OutOfMemoryError.
func bindBulk(c binding.Binder) {
	c.Bind("allocateMemory0", "(J)J", binding.Func2(func(e *binding.Env, _ object.Handle, size int64) (int64, error) {
		return int64(e.Host.Memory.Allocate(size)), e.AwaitExhaustion()
	}))
	c.Bind("reallocateMemory0", "(JJ)J", binding.Func3(func(e *binding.Env, _ object.Handle, address, size int64) (int64, error) {
		return int64(e.Host.Memory.Reallocate(host.Address(address), size)), e.AwaitExhaustion()
	}))
	c.Bind("freeMemory0", "(J)V", binding.Proc2(func(e *binding.Env, _ object.Handle, address int64) error {
		e.Host.Memory.Free(host.Address(address))
		return nil
	}))
	c.Bind("setMemory0", "("+place+"JB)V", binding.Proc5(setMemory))
	c.Bind("copyMemory0", "("+place+place+"J)V", binding.Proc6(copyMemory))
	c.Bind("copySwapMemory0", "("+place+place+"JJ)V", binding.Proc7(copySwapMemory))
}

func block(e *binding.Env, o object.Handle, offset, size int64) []byte {
	return unsafe.Slice(at[byte](e, o, offset), size)
}

func setMemory(e *binding.Env, _, o object.Handle, offset, size int64, v int8) error {
	to := block(e, o, offset, size)
	if v == 0 || size == 0 {
		vmem.Clear(to)
		return nil
	}
	to[0] = byte(v)
	for done := 1; done < len(to); done *= 2 {
		vmem.Copy(to[done:], to[:min(done, len(to)-done)])
	}
	return nil
}

func copyMemory(e *binding.Env, _, from object.Handle, fromOffset int64, to object.Handle, toOffset, size int64) error {
	vmem.Copy(block(e, to, toOffset, size), block(e, from, fromOffset, size))
	return nil
}

// copySwapMemory copies first and swaps in place, which is right however the blocks overlap.
func copySwapMemory(e *binding.Env, _, from object.Handle, fromOffset int64, to object.Handle, toOffset, size, elementSize int64) error {
	target := block(e, to, toOffset, size)
	vmem.Copy(target, block(e, from, fromOffset, size))
	switch elementSize {
	case 2:
		swapEach(target, bits.ReverseBytes16)
	case 4:
		swapEach(target, bits.ReverseBytes32)
	default:
		swapEach(target, bits.ReverseBytes64)
	}
	return nil
}

func swapEach[T uint16 | uint32 | uint64](data []byte, reverse func(T) T) {
	elements := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data))/unsafe.Sizeof(T(0)))
	for i, v := range elements {
		elements[i] = reverse(v)
	}
}
