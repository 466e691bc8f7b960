//go:build linux || darwin

package oscall

import (
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// FD reads a java.io.FileDescriptor. Null and a closed one give -1.
func FD(descriptor object.Object) host.FD {
	if descriptor.IsNull() {
		return -1
	}
	return host.FD(object.GetField[int32](descriptor, known.FileDescriptorFD))
}

// SetFile is SetFD for the descriptor of a file or a pipe.
func SetFile(descriptor object.Object, fd host.FD) { SetFD(descriptor, fd) }

// HandleOf is what a FileDescriptor has as the handle of a standard stream.
func HandleOf(host.FD) int64 { return -1 }
