package thread

import "github.com/bromovm/bromo/internal/runtime/object"

// ClassFile is a class file on its way into the VM, which listeners to Events.Reading may replace.
type ClassFile struct {
	Loader           *object.Loader
	Name             string // empty if the loader gave none
	ProtectionDomain object.Handle
	// Redefined is the class that is to take the file, or nil for a new class.
	Redefined *object.Class
	// IsRetransformed says that Bytes are the class's own, which have been through all listeners before.
	IsRetransformed bool
	// Bytes never lie in the Java heap, and nobody writes to them.
	Bytes []byte
	// Original is what a later retransformation must start from, if that is not Bytes.
	Original []byte
}

// ReplaceForNow changes the file in a way that a retransformation undoes.
func (f *ClassFile) ReplaceForNow(bytes []byte) {
	if f.Original == nil {
		f.Original = f.Bytes
	}
	f.Bytes = bytes
}

// Transform shows a class file to the listeners.
func (t *Thread) Transform(f *ClassFile) error {
	for _, hear := range t.World.Events.Reading.All() {
		if err := hear(t, f); err != nil {
			return err
		}
	}
	return nil
}
