package renew

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	descriptorClass = "java/io/FileDescriptor"
	printStream     = "java/io/PrintStream"
	aDescriptor     = "(L" + descriptorClass + ";)V"
)

// standardStream is where the JDK keeps one.
type standardStream struct{ object, descriptor known.Field }

// standardStreams are in the order of their numbers.
var standardStreams = [...]standardStream{
	{known.SystemIn, known.FileDescriptorIn},
	{known.SystemOut, known.FileDescriptorOut},
	{known.SystemErr, known.FileDescriptorErr},
}

// Streams readies System.in, out and err for another run of a program.
func Streams(e *binding.Env) error { return renewing(e, (*renewer).streams) }

// streams drops input that was read ahead, looks again at whether the output appends, and opens what was closed.
// A stream is made again in place, because the program may hold it.
func (r *renewer) streams() {
	input := r.static(known.SystemInitialIn).get()
	object.SetField[int32](input.Get(), known.BufferedInputStreamPos, 0)
	object.SetField[int32](input.Get(), known.BufferedInputStreamCount, 0)
	for fd, stream := range standardStreams {
		descriptor := r.static(stream.descriptor).get()
		if fd > 0 {
			appends := r.callStatic(descriptorClass, "getAppend", "(I)Z", object.Int(int32(fd)))
			object.SetField(descriptor.Get(), known.FileDescriptorAppend, appends.Bool())
		}
		if object.GetField[int32](descriptor.Get(), known.FileDescriptorFD) >= 0 {
			continue
		}
		setNumber(descriptor.Get(), fd)
		object.SetField(descriptor.Get(), known.FileDescriptorClosed, false)
		if fd == 0 {
			r.remake(input, "(Ljava/io/InputStream;)V", r.new("java/io/FileInputStream", aDescriptor, descriptor.Value()).Value())
		} else {
			r.reopen(r.static(stream.object).get(), descriptor)
		}
	}
}

func (r *renewer) reopen(stream, descriptor object.Handle) {
	if stream.IsNull() || stream.Class().Name() != printStream || !object.GetField[bool](stream.Get(), known.PrintStreamClosing) {
		return
	}
	r.reconnect(stream, descriptor, r.call(stream, "charset", "()Ljava/nio/charset/Charset;"))
	object.SetField(stream.Get(), known.PrintStreamClosing, false)
}

// encoding makes System.out or err write in the encoding that a property now names, unless the program replaced it.
func (r *renewer) encoding(of standardStream, property string) {
	const aCharset = "Ljava/nio/charset/Charset;"
	stream, descriptor := r.static(of.object).get(), r.static(of.descriptor).get()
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
		stream = stream.Field(known.FilterOutputStreamOut)
	}
	const file = "java/io/FileOutputStream"
	return !stream.IsNull() && isA(stream, file) && stream.Field(known.FileOutputStreamFD) == descriptor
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
