package renew

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	descriptorClass = "java/io/FileDescriptor"
	printStream     = "java/io/PrintStream"
	aDescriptor     = "(L" + descriptorClass + ";)V"
)

// Streams readies System.in, out and err for another run of a program.
func Streams(e *binding.Env) error { return renewing(e, (*renewer).streams) }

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
	closing := binding.Field{Class: printStream, Name: "closing"}
	if stream.IsNull() || stream.Class().Name() != printStream || !binding.Get[bool](stream.Get(), closing) {
		return
	}
	r.reconnect(stream, descriptor, r.call(stream, "charset", "()Ljava/nio/charset/Charset;"))
	binding.Set(stream.Get(), closing, false)
}

// encoding makes System.out or err write in the encoding that a property now names, unless the program replaced it.
func (r *renewer) encoding(name, property string) {
	const aCharset = "Ljava/nio/charset/Charset;"
	stream, descriptor := r.static("java/lang/System", name).get(), r.static(descriptorClass, name).get()
	if r.changed[property] && writesTo(stream.Get(), descriptor.Get()) {
		current := r.call(stream, "charset", "()"+aCharset)
		r.call(stream, "flush", "()V")
		r.reconnect(stream, descriptor, r.callStatic("java/nio/charset/Charset", "forName", "("+aString+aCharset+")"+aCharset,
			r.getProperty(property).Value(), current))
	}
}

// writesTo reports whether a stream is a PrintStream with nothing but a buffer between it and a descriptor.
func writesTo(stream, descriptor object.Object) bool {
	for _, class := range []string{printStream, "java/io/BufferedOutputStream"} {
		if stream.IsNull() || stream.Class().Name() != class {
			return false
		}
		stream = field(stream, "java/io/FilterOutputStream", "out")
	}
	const file = "java/io/FileOutputStream"
	return !stream.IsNull() && isA(stream, file) && field(stream, file, "fd") == descriptor
}

func isA(o object.Object, class string) bool {
	c := o.Class()
	for c != nil && c.Name() != class {
		c = c.Super.Get()
	}
	return c != nil
}

func (r *renewer) reconnect(stream, descriptor object.Handle, charset object.Value) {
	file := r.new("java/io/FileOutputStream", aDescriptor, descriptor.Value())
	buffer := r.new("java/io/BufferedOutputStream", "(Ljava/io/OutputStream;)V", file.Value())
	r.remake(stream, "(Ljava/io/OutputStream;ZLjava/nio/charset/Charset;)V", buffer.Value(), object.Bool(true), charset)
}

// remake runs a constructor on an object that exists.
func (r *renewer) remake(o object.Handle, descriptor string, args ...object.Value) {
	if r.err == nil {
		_, r.err = r.Calls.CallSpecial(r.Thread, o.Class(), "<init>", descriptor, append([]object.Value{o.Value()}, args...)...)
	}
}
