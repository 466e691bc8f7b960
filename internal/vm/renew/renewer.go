package renew

import (
	"iter"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// renewer does nothing once it has an error.
type renewer struct {
	*binding.Env
	err     error
	changed map[string]bool // the properties that have new values
}

// renewing runs body, whose handles end with it.
func renewing(e *binding.Env, body func(*renewer)) error {
	defer e.ReleaseHandles(e.Handles())
	r := &renewer{Env: e, changed: map[string]bool{}}
	body(r)
	return r.err
}

// initialized returns a class of the boot loader, or nil if it has yet to read anything.
func (r *renewer) initialized(class string) *object.Class {
	if c := r.Loaders.Loaded(r.Loaders.Boot(), class); c != nil && c.State() == object.Initialized {
		return c
	}
	return nil
}

// slot is a static field. That of a class which is not initialized is absent, and needs no renewing.
type slot struct {
	*renewer
	mirror object.Handle
	offset object.Offset
}

func (r *renewer) static(f known.Field) slot {
	if c := r.initialized(f.Declaration().Class); c != nil {
		return slot{r, c.Mirror(), c.OffsetOf(f)}
	}
	return slot{renewer: r}
}

func (s slot) get() object.Handle {
	if s.mirror.IsNull() {
		return object.Handle{}
	}
	return s.Handle(s.mirror.Get().Object(s.offset))
}

func (s slot) set(value object.Handle) {
	if !s.mirror.IsNull() {
		s.mirror.Get().SetObject(s.offset, value.Get())
	}
}

func (r *renewer) keep(make func() (object.Object, error)) (h object.Handle) {
	if r.err == nil {
		h, r.err = r.Keep(make())
	}
	return h
}

func (r *renewer) text(s string) object.Handle {
	return r.keep(func() (object.Object, error) { return r.NewString(s) })
}

func (r *renewer) bytes(s string) object.Handle {
	return r.keep(func() (object.Object, error) { return r.NewBytes([]byte(s)) })
}

func (r *renewer) new(class, descriptor string, args ...object.Value) (made object.Handle) {
	if r.err == nil {
		made, r.err = r.New(class, descriptor, args...)
	}
	return made
}

func (r *renewer) call(receiver object.Handle, name, descriptor string, args ...object.Value) (result object.Value) {
	if r.err == nil {
		result, r.err = r.Call(receiver, name, descriptor, args...)
	}
	return result
}

func (r *renewer) callStatic(class, name, descriptor string, args ...object.Value) (result object.Value) {
	if r.err == nil {
		result, r.err = r.CallStatic(class, name, descriptor, args...)
	}
	return result
}

// become gives an object the fields of another of its class. It is for those that compiled code has as constants.
func (r *renewer) become(o, model object.Handle) {
	if r.err != nil {
		return
	}
	for c := o.Class(); c != nil; c = c.Super.Get() {
		for f := range fieldsOf(c) {
			switch at := f.Offset; {
			case f.IsStatic():
			case f.Kind == classfile.Reference:
				o.Get().SetObject(at, model.Get().Object(at))
			default:
				o.Get().Store(uint64(at), f.Kind, model.Get().Load(uint64(at), f.Kind))
			}
		}
	}
}

// fieldsOf yields a class's fields in place: one finds its name by its own address.
func fieldsOf(c *object.Class) iter.Seq[*object.Field] {
	return func(yield func(*object.Field) bool) {
		fields := c.Fields.Get()
		for i := 0; i < len(fields) && yield(&fields[i]); i++ {
		}
	}
}
