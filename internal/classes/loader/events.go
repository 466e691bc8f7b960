package loader

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// CompleteEvent gives the file of a class of events what Flight Recorder needs there. Any other is returned as it is.
func (r *Registry) CompleteEvent(l *object.Loader, super *object.Class, file *classfile.Class) (*classfile.Class, error) {
	if super == nil || !super.Is(object.IsEvent) || r.globals.JDK == known.JDK21 {
		return file, nil
	}
	completed := jfr.Complete(file, l.IsBoot())
	if completed == nil {
		return file, nil
	}
	file, err := classfile.ParseFor(completed, r.globals.JDK.Major())
	return file, FormatError(err)
}

// Resource reads a file of one of the JDK's modules. It is nil if there is none.
func (r *Registry) Resource(module, path string) ([]byte, error) {
	data, _, err := r.config.Image.Read(module, path)
	return data, err
}
