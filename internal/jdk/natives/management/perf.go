//go:build linux || darwin || windows

package management

// Only the VM's own performance counters are published. One that the JDK makes is an ordinary buffer, which only its
// owner reads.

import (
	"encoding/binary"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func bindPerf(r *binding.Registry) {
	const aBuffer = "Ljava/nio/ByteBuffer;"
	c := r.Class("jdk/internal/perf/Perf")
	c.Setup("registerNatives")
	c.Bind("createLong", "("+aString+"IIJ)"+aBuffer, binding.Func5(func(e *binding.Env, _, _ object.Handle, _, _ int32, v int64) (object.Object, error) {
		return newBuffer(e, binary.NativeEndian.AppendUint64(nil, uint64(v)), 8)
	}))
	c.Bind("createByteArray", "("+aString+"II[BI)"+aBuffer, binding.Func6(createByteArray))
	c.Bind("highResCounter", "()J", getter(func(e *binding.Env) int64 { return int64(time.Since(e.Settings.Start)) }))
	c.Bind("highResFrequency", "()J", getter(func(*binding.Env) int64 { return int64(time.Second) }))
}

func createByteArray(e *binding.Env, _, _ object.Handle, _, _ int32, value object.Handle, size int32) (object.Object, error) {
	if value.IsNull() {
		return object.Object{}, throw.Bare(throw.NullPointer)
	}
	return newBuffer(e, append([]byte(nil), value.Get().Bytes()...), int(size))
}

func newBuffer(e *binding.Env, content []byte, size int) (object.Object, error) {
	array, err := e.NewPrimitiveArray(classfile.Byte, size)
	if err != nil {
		return object.Object{}, err
	}
	copy(array.Bytes(), content)
	buffer, err := e.CallStatic("java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;", e.Handle(array).Value())
	return buffer.Handle.Get(), err
}
