package vm

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jarfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// observeManifests empties the Class-Path of a jar that the program carries with it. All that was packed is on the class
// path already, and an absolute entry would reach whatever the machine has there. Editing the jar would break its signature.
func observeManifests(r *binding.Registry) {
	r.Class("jdk/internal/loader/URLClassPath$JarLoader").Observe("parseClassPath", "", func(e *binding.Env, call frame.Frame) error {
		jar := call.Handle(call.Local(0)).Get().Field(known.URLPath)
		if !host.IsMounted(jarfile.FileOf(jar.Text())) {
			return nil
		}
		none, err := e.NewString("")
		*frame.At[object.Ref](call.Local(1)) = none.Ref()
		return err
	})
}
