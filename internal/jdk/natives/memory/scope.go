package memory

// A shared session is marked closed before closeScope runs, and its memory is freed afterwards. A @Scoped method
// checks the mark and then touches the memory, so the danger is a thread between the two. Once a thread has been seen
// outside every such method, its next check will fail. So closeScope stops the world until it has seen each thread
// outside once. It need not ask which session a frame works on: these methods are short, and never wait for Java.
// Compiled code may have checked the mark once for a whole loop, so its frame goes back to the interpreter.

import (
	"slices"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const scopedAccess = "jdk/internal/misc/ScopedMemoryAccess"

func closeScope(e *binding.Env, _, _, _ object.Handle) error {
	const pause = 50 * time.Microsecond
	var inside []thread.ID
	for first := true; ; first = false {
		var still []thread.ID
		e.StopTheWorld(func() {
			for _, t := range e.World.Threads() {
				if first && t != e.Thread {
					forgetChecks(t)
				}
				if t != e.Thread && (first || slices.Contains(inside, t.ID)) && isInScopedMethod(t) {
					still = append(still, t.ID)
				}
			}
		})
		if inside = still; len(inside) == 0 {
			return nil
		}
		if err := e.Await(pause, func() bool { return false }); err != nil {
			return err
		}
	}
}

// forgetChecks needs only the innermost compiled frame: the others are in calls, after which they read again.
func forgetChecks(t *thread.Thread) {
	for f := range frame.Walk(t.Range(), t.Anchor) {
		if f.Kind() != frame.Compiled {
			continue
		}
		if f.Site().Blob.Get().ChecksSession {
			f.Redirect()
		}
		return
	}
}

func isInScopedMethod(t *thread.Thread) bool {
	for a := range t.Activations() {
		if c := a.Method.Class(); c.Name() == scopedAccess {
			for annotation := range a.Method.Pool().AnnotationTypes(a.Method.Attributes) {
				if annotation == "L"+scopedAccess+"$Scoped;" {
					return true
				}
			}
		}
	}
	return false
}
