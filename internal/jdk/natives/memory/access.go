package memory

import (
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/order"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	anyObject = "Ljava/lang/Object;"
	place     = anyObject + "J" // an object and an offset, or null and an address
)

// at translates what Unsafe calls a place (rule R3). The result is as short-lived as a raw reference.
func at[T any](e *binding.Env, o object.Handle, offset int64) *T {
	if o.IsNull() {
		offset -= e.Globals.AddressBias
	}
	return (*T)(unsafe.Add(e.Range().Pointer, int64(o.Get().Ref().Offset())+offset))
}

func bindAccess(c binding.Binder) {
	bindPrimitive[bool](c, "Boolean", "Z")
	bindPrimitive[int8](c, "Byte", "B")
	bindPrimitive[uint16](c, "Char", "C")
	bindPrimitive[int16](c, "Short", "S")
	bindPrimitive[int32](c, "Int", "I")
	bindPrimitive[int64](c, "Long", "J")
	bindPrimitive[float32](c, "Float", "F")
	bindPrimitive[float64](c, "Double", "D")
	bindCompare(c, "Int", "I", atomic.LoadInt32, atomic.CompareAndSwapInt32)
	bindCompare(c, "Long", "J", atomic.LoadInt64, atomic.CompareAndSwapInt64)

	for _, mode := range []string{"", "Volatile"} {
		c.Bind("getReference"+mode, "("+place+")"+anyObject, binding.Func3(getReference))
		c.Bind("putReference"+mode, "("+place+anyObject+")V", binding.Proc4(putReference))
	}
	const operands = "(" + place + anyObject + anyObject + ")"
	c.Bind("compareAndExchangeReference", operands+anyObject, binding.Func5(exchangeReference))
	c.Bind("compareAndSetReference", operands+"Z", binding.Func5(setReference))
	c.Bind("fullFence", "()V", binding.Proc1(func(*binding.Env, object.Handle) error {
		order.Full()
		return nil
	}))
}

// bindPrimitive makes volatile accesses of fences, because Go has no atomics of one or two bytes.
func bindPrimitive[T object.Primitive](c binding.Binder, name, descriptor string) {
	getter, setter := "("+place+")"+descriptor, "("+place+descriptor+")V"
	c.Bind("get"+name, getter, binding.Func3(func(e *binding.Env, _, o object.Handle, offset int64) (T, error) {
		return *at[T](e, o, offset), nil
	}))
	c.Bind("put"+name, setter, binding.Proc4(func(e *binding.Env, _, o object.Handle, offset int64, v T) error {
		*at[T](e, o, offset) = v
		return nil
	}))
	c.Bind("get"+name+"Volatile", getter, binding.Func3(func(e *binding.Env, _, o object.Handle, offset int64) (T, error) {
		order.Full()
		v := *at[T](e, o, offset)
		order.Full()
		return v, nil
	}))
	c.Bind("put"+name+"Volatile", setter, binding.Proc4(func(e *binding.Env, _, o object.Handle, offset int64, v T) error {
		order.Full()
		*at[T](e, o, offset) = v
		order.Full()
		return nil
	}))
}

func bindCompare[T int32 | int64](c binding.Binder, name, descriptor string, load func(*T) T, swap func(*T, T, T) bool) {
	operands := "(" + place + descriptor + descriptor + ")"
	c.Bind("compareAndSet"+name, operands+"Z", binding.Func5(func(e *binding.Env, _, o object.Handle, offset int64, expected, v T) (bool, error) {
		return swap(at[T](e, o, offset), expected, v), nil
	}))
	c.Bind("compareAndExchange"+name, operands+descriptor, binding.Func5(func(e *binding.Env, _, o object.Handle, offset int64, expected, v T) (T, error) {
		return exchange(at[T](e, o, offset), expected, v, load, swap), nil
	}))
}

// exchange is compare-and-swap that returns the value it found.
func exchange[T comparable](word *T, expected, v T, load func(*T) T, swap func(*T, T, T) bool) T {
	for {
		if found := load(word); found != expected || swap(word, expected, v) {
			return found
		}
	}
}

func getReference(e *binding.Env, _, o object.Handle, offset int64) (object.Object, error) {
	return object.Ref(atomic.LoadUint32(at[uint32](e, o, offset))).In(e.Range()), nil
}

func putReference(e *binding.Env, _, o object.Handle, offset int64, v object.Handle) error {
	atomic.StoreUint32(at[uint32](e, o, offset), uint32(v.Get().Ref()))
	o.Get().MarkCards(uint64(offset), object.RefSize)
	return nil
}

func exchangeReference(e *binding.Env, _, o object.Handle, offset int64, expected, v object.Handle) (object.Object, error) {
	found := exchange(at[uint32](e, o, offset), uint32(expected.Get().Ref()), uint32(v.Get().Ref()), atomic.LoadUint32, atomic.CompareAndSwapUint32)
	o.Get().MarkCards(uint64(offset), object.RefSize)
	return object.Ref(found).In(e.Range()), nil
}

func setReference(e *binding.Env, this, o object.Handle, offset int64, expected, v object.Handle) (bool, error) {
	found, err := exchangeReference(e, this, o, offset, expected, v)
	return found.Ref() == expected.Get().Ref(), err
}
