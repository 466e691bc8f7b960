package vm

// What a run has used of each class, and what an application's snapshot makes of that (see routines.Anticipate).

import (
	"sync/atomic"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Usage has a bit for each method of a class that was called, and then for each constant that was resolved. It is only a hint.
type Usage []byte

// UsageOf is nil if none of a class's code has run. The class may be in use.
func UsageOf(c *object.Class) (u Usage) {
	methods, resolved := c.Methods.Get(), c.Version().Resolved.Get()
	for i := range methods {
		if atomic.LoadUint32(&methods[i].Calls) > 0 {
			u.set(i)
		}
	}
	for i := 0; u != nil && i < len(resolved); i++ {
		if atomic.LoadUint32(&resolved[i]) != 0 {
			u.set(len(methods) + i)
		}
	}
	return u
}

func (u *Usage) set(bit int) {
	for len(*u) <= bit/8 {
		*u = append(*u, 0)
	}
	(*u)[bit/8] |= 1 << (bit % 8)
}

func (u Usage) has(bit int) bool { return bit/8 < len(u) && u[bit/8]>>(bit%8)&1 != 0 }

// anticipate serves a class before the application's classes turn dormant. Of those, it can count only on its own supertypes.
func anticipate(e *binding.Env, c *object.Class, u Usage, application *object.Loader) error {
	if c.State() == object.Loaded && !c.Is(object.Preverified|object.SkipVerifier) {
		return nil
	}
	methods := c.Methods.Get()
	foresight := routines.Foresight{
		WasResolved: func(index classfile.Index) bool { return u.has(len(methods) + int(index)) },
		IsSettled:   func(other *object.Class) bool { return other.DefiningLoader() != application || c.IsSubtypeOf(other) },
	}
	for i := range methods {
		if u.has(i) {
			if err := routines.Anticipate(e, &methods[i], foresight); err != nil {
				return err
			}
		}
	}
	return nil
}
