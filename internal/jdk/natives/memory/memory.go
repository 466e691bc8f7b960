// Package memory implements jdk.internal.misc.Unsafe and ScopedMemoryAccess.
//
// Reaches: Files, Memory.
package memory

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	c := r.Class("jdk/internal/misc/Unsafe")
	c.Setup("registerNatives")
	bindAccess(c)
	bindBulk(c)
	bindClasses(c)
	c.Bind("throwException", "(Ljava/lang/Throwable;)V", binding.Proc2(throwException))
	c.Bind("park", "(ZJ)V", binding.Proc3(park))
	c.Bind("unpark", "(Ljava/lang/Object;)V", binding.Proc2(unpark))
	c.Bind("getLoadAverage0", "([DI)I", binding.Func3(loadAverage))

	c = r.Class(scopedAccess)
	c.Setup("registerNatives")
	c.Bind("closeScope0", "(Ljdk/internal/foreign/MemorySessionImpl;L"+scopedAccess+"$ScopedAccessError;)V", binding.Proc3(closeScope))
	c.Of(known.JDK21).Bind("closeScope0", "(Ljdk/internal/foreign/MemorySessionImpl;)Z", binding.Func2(func(e *binding.Env, this, session object.Handle) (bool, error) {
		return true, closeScope(e, this, session, object.Handle{})
	}))
}

func throwException(_ *binding.Env, _, exception object.Handle) error {
	if exception.IsNull() {
		return throw.Bare(throw.NullPointer)
	}
	return &throw.Thrown{Exception: exception}
}

// park takes a deadline in milliseconds since the epoch, or else nanoseconds to wait, where zero is for ever.
func park(e *binding.Env, _ object.Handle, absolute bool, when int64) error {
	switch {
	case absolute:
		return e.Park(time.Until(time.UnixMilli(min(max(when, 0), math.MaxInt64/2))))
	case when == 0:
		return e.Park(thread.Forever)
	default:
		return e.Park(min(time.Duration(when), thread.Forever-1))
	}
}

func unpark(e *binding.Env, _, javaThread object.Handle) error {
	if !javaThread.IsNull() {
		if t := e.World.Find(javaThread.Get()); t != nil {
			t.Unpark()
		}
	}
	return nil
}

// loadAverage returns how many samples it stored, or -1 if the system has none.
func loadAverage(e *binding.Env, _, samples object.Handle, count int32) (int32, error) {
	var text []byte
	e.Blocking(func() { text, _ = e.Host.Files.ReadFile("/proc/loadavg") })
	words := strings.Fields(string(text))
	if len(words) < int(count) {
		return -1, nil
	}
	for i, word := range words[:count] {
		load, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return -1, nil
		}
		object.Elements[float64](samples.Get())[i] = load
	}
	return count, nil
}
