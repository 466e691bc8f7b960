package lang

import (
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerSystem(r *binding.Registry) {
	c := r.Class("java/lang/System")
	c.Setup("registerNatives")
	c.Bind("setIn0", "(Ljava/io/InputStream;)V", setStream(known.SystemIn))
	c.Bind("setOut0", "(Ljava/io/PrintStream;)V", setStream(known.SystemOut))
	c.Bind("setErr0", "(Ljava/io/PrintStream;)V", setStream(known.SystemErr))
	c.Bind("currentTimeMillis", "()J", query(func(*binding.Env) int64 { return time.Now().UnixMilli() }))
	c.Bind("nanoTime", "()J", query(func(e *binding.Env) int64 { return e.Settings.NanoTime() }))
	c.Bind("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", binding.Proc5(arraycopy))
	c.Bind("identityHashCode", "(Ljava/lang/Object;)I", binding.Func1(identityHash))
	c.Bind("mapLibraryName", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func1(func(e *binding.Env, name object.Handle) (object.Object, error) {
		if name.IsNull() {
			return object.Object{}, throw.Bare(throw.NullPointer)
		}
		return e.NewString(clib.Prefix() + name.Text() + clib.Suffix())
	}))

	c = r.Class("java/lang/Runtime")
	memory := func(name string, size func(e *binding.Env) uint64) {
		c.Bind(name, "()J", binding.Func1(func(e *binding.Env, _ object.Handle) (int64, error) { return int64(size(e)), nil }))
	}
	memory("maxMemory", func(e *binding.Env) uint64 { return e.Heap().Total().Max })
	memory("totalMemory", func(e *binding.Env) uint64 { return e.Heap().Total().Committed })
	memory("freeMemory", func(e *binding.Env) uint64 {
		usage := e.Heap().Total()
		return usage.Committed - usage.Used
	})
	c.Bind("availableProcessors", "()I", binding.Func1(func(e *binding.Env, _ object.Handle) (int32, error) {
		return int32(e.Processors()), nil
	}))
	c.Bind("gc", "()V", binding.Proc1(func(e *binding.Env, _ object.Handle) error {
		if !e.Settings.DisableExplicitGC {
			e.StopTheWorld(e.Heap().Collect)
		}
		return nil
	}))

	c = r.Class("java/lang/Shutdown")
	c.Bind("beforeHalt", "()V", binding.Proc0(func(e *binding.Env) error {
		for _, hear := range e.World.Events.Exiting.All() {
			if err := hear(e.Thread); err != nil {
				return err
			}
		}
		return nil
	}))
	c.Bind("halt0", "(I)V", binding.Proc1(func(e *binding.Env, status int32) error { return e.Machine.Halt(e, int(status)) }))
}

// setStream writes one of System's final fields.
func setStream(field known.Field) binding.Function {
	return binding.Proc1(func(e *binding.Env, stream object.Handle) error {
		system, err := e.Class("java/lang/System")
		if err == nil {
			system.SetStatic(field, stream.Get())
		}
		return err
	})
}
