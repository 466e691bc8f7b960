package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/natives/lang"
	"github.com/bromovm/bromo/internal/natives/trace"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/thread"
)

// dumpThreadsOnQuit makes SIGQUIT print every platform thread's stack, as on java. Go's default would end the process.
func dumpThreadsOnQuit(e *native.Env) {
	machine := e.Machine
	if e.Settings.Signals == nil {
		return
	}
	e.Settings.Signals.Handle(int(syscall.SIGQUIT), func() {
		_ = machine.Run("Signal Dispatcher", func(e *native.Env) error { // it fails only if the VM is ending
			var dump strings.Builder
			e.StopTheWorld(func() {
				for _, t := range e.World.Threads() {
					if t != e.Thread && !t.Self().IsNull() && !lang.IsVirtual(t) {
						describeThread(&dump, t)
					}
				}
			})
			e.Blocking(func() { fmt.Fprintf(os.Stdout, "Full thread dump Bromo 64-Bit VM:\n\n%s", &dump) })
			return nil
		})
	})
}

func describeThread(dump *strings.Builder, t *thread.Thread) {
	lock := func(verb string, o object.Object) {
		fmt.Fprintf(dump, "\t- %s <0x%016x> (a %s)\n", verb, o.Ref().Offset(), o.Class())
	}
	self := t.Self().Get()
	fmt.Fprintf(dump, "%q #%d\n", native.Field{Class: "java/lang/Thread", Name: "name"}.Object(self).Text(),
		native.Get[int64](self, native.Field{Class: "java/lang/Thread", Name: "tid"}))
	owned := map[int][]object.Object{}
	for o, depth := range t.OwnedMonitors() {
		owned[depth] = append(owned[depth], o)
	}
	depth := 0
	for a := range t.Activations() {
		if m, c := a.Method, a.Method.Class(); m.IsNative() {
			fmt.Fprintf(dump, "\tat %s.%s(Native Method)\n", c, m.Name())
		} else if !m.Is(object.HiddenFrame) {
			fmt.Fprintf(dump, "\tat %s.%s(%s:%d)\n", c, m.Name(), c.Pool().SourceFile(c.Attributes), m.Line(a.BCI))
		}
		switch awaited, waiting := t.Awaited(); {
		case depth > 0 || awaited.IsNull():
		case waiting:
			lock("waiting on", awaited)
		default:
			lock("waiting to lock", awaited)
		}
		for _, o := range owned[depth] {
			lock("locked", o)
		}
		if depth++; depth == trace.MaxDepth {
			break
		}
	}
	dump.WriteByte('\n')
}
