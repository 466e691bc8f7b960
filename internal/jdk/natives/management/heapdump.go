//go:build linux || darwin || windows

package management

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func bindHeapDump(r *binding.Registry) {
	r.Class("com/sun/management/internal/HotSpotDiagnostic").Bind("dumpHeap0", "("+aString+"Z)V", binding.Proc3(dumpHeap))
}

// dumpHeap dumps only the live objects, whatever it is asked.
func dumpHeap(e *binding.Env, _, file object.Handle, _ bool) (err error) {
	path := file.Get().Text()
	if err := e.Host.Guard.Check(policy.ControlVM, "a heap dump"); err != nil {
		return throw.New(throw.IO, "%s: %s", path, host.Message(err))
	}
	if e.Blocking(func() { err = e.Machine.DumpHeap(path, 0) }); err != nil && !throw.IsUnwind(err) {
		return throw.New("java/io/IOException", "%v", err)
	}
	return err
}
