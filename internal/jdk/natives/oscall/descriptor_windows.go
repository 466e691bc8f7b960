package oscall

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A FileDescriptor keeps a file in one field and a socket in another. Both hold numbers of the VM's table.

// FD reads a java.io.FileDescriptor. Null and a closed one give -1.
func FD(descriptor object.Object) host.FD {
	if descriptor.IsNull() {
		return -1
	}
	if handle := object.GetField[int64](descriptor, known.FileDescriptorHandle); handle != -1 {
		return host.FD(handle)
	}
	return host.FD(object.GetField[int32](descriptor, known.FileDescriptorFD))
}

// SetFile is SetFD for the descriptor of a file or a pipe.
func SetFile(descriptor object.Object, fd host.FD) {
	object.SetField(descriptor, known.FileDescriptorHandle, int64(fd))
}

// HandleOf is what a FileDescriptor has as the handle of a standard stream.
func HandleOf(fd host.FD) int64 { return int64(fd) }

// Describe words the number of an error.
func Describe(e *binding.Env, errno int32) (object.Object, error) {
	return e.NewString(host.Message(posix.Errno(errno)))
}

// SetText stores a string in a field.
func SetText(e *binding.Env, owner object.Handle, field known.Field, text string) error {
	value, err := e.NewString(text)
	if err == nil {
		owner.Get().SetField(field, value)
	}
	return err
}
