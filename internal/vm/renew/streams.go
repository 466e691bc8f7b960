package renew

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	descriptorClass = "java/io/FileDescriptor"
	aDescriptor     = "(L" + descriptorClass + ";)V"
)

// Streams readies System.in, out and err for another run of a program.
func Streams(e *binding.Env) error {
	defer e.ReleaseHandles(e.Handles())
	r := &renewer{Env: e}
	r.streams()
	return r.err
}

// streams drops input that was read ahead, looks again at whether the output appends, and opens what was closed.
// A stream is made again in place, because the program may hold it.
func (r *renewer) streams() {
	input := r.static("java/lang/System", "initialIn").get()
	for _, name := range []string{"pos", "count"} {
		binding.Set[int32](input.Get(), binding.Field{Class: "java/io/BufferedInputStream", Name: name}, 0)
	}
	for fd, name := range []string{"in", "out", "err"} {
		descriptor := r.static(descriptorClass, name).get()
		field := func(name string) binding.Field { return binding.Field{Class: descriptorClass, Name: name} }
		if fd > 0 {
			appends := r.callStatic(descriptorClass, "getAppend", "(I)Z", object.Int(int32(fd)))
			binding.Set(descriptor.Get(), field("append"), appends.Bool())
		}
		if binding.Get[int32](descriptor.Get(), field("fd")) >= 0 {
			continue
		}
		binding.Set(descriptor.Get(), field("fd"), int32(fd))
		binding.Set(descriptor.Get(), field("closed"), false)
		if fd == 0 {
			r.remake(input, "(Ljava/io/InputStream;)V", r.new("java/io/FileInputStream", aDescriptor, descriptor.Value()).Value())
		} else {
			r.reopen(r.static("java/lang/System", name).get(), descriptor)
		}
	}
}

func (r *renewer) reopen(stream, descriptor object.Handle) {
	const class = "java/io/PrintStream"
	closing := binding.Field{Class: class, Name: "closing"}
	if stream.IsNull() || stream.Class().Name() != class || !binding.Get[bool](stream.Get(), closing) {
		return
	}
	file := r.new("java/io/FileOutputStream", aDescriptor, descriptor.Value())
	buffer := r.new("java/io/BufferedOutputStream", "(Ljava/io/OutputStream;)V", file.Value())
	charset := r.call(stream, "charset", "()Ljava/nio/charset/Charset;")
	r.remake(stream, "(Ljava/io/OutputStream;ZLjava/nio/charset/Charset;)V", buffer.Value(), object.Bool(true), charset)
	binding.Set(stream.Get(), closing, false)
}

// remake runs a constructor on an object that exists.
func (r *renewer) remake(o object.Handle, descriptor string, args ...object.Value) {
	if r.err == nil {
		_, r.err = r.Calls.CallSpecial(r.Thread, o.Class(), "<init>", descriptor, append([]object.Value{o.Value()}, args...)...)
	}
}
