package invoke

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Prepared is a method that was chosen by Go types, and whose result is an R.
type Prepared[R any] struct {
	Slots []value.Slot
	// Direct says that the method is static, and takes and returns just the primitives that Go has.
	Direct bool

	caller *Caller
	site   *site
	choice overload.Choice
	result value.Slot
}

// Prepare chooses the method.
func Prepare[R any](ctx context.Context, c *Caller, class, method string, goTypes ...reflect.Type) (*Prepared[R], error) {
	p := &Prepared[R]{caller: c, result: c.Space.SlotOf(reflect.TypeFor[R]())}
	for _, goType := range goTypes {
		p.Slots = append(p.Slots, c.Space.SlotOf(goType))
	}
	return p, c.Pool.Do(ctx, func(t *Thread) (err error) {
		if p.site, p.choice, err = c.chooseByType(t, class, method, goTypes); err != nil {
			return err
		}
		m := p.choice.Method
		kind := m.Kind
		if p.site.mode == constructorCall {
			kind = classfile.Reference
		}
		if !value.Decodes(kind, reflect.TypeFor[R]()) {
			return fmt.Errorf("bromo: Go's %v cannot hold the result of %s", reflect.TypeFor[R](), m)
		}
		if m.IsStatic() {
			err = t.Resolver.Initialize(t.Thread, m.Class())
			p.Direct = m.Class().State() == object.Initialized && p.result.Is(kind) && slices.EqualFunc(p.Slots, overload.ArgumentKinds(m, false), value.Slot.Is)
		}
		return err
	})
}

// chooseByType finds a constructor, a static method, or else an instance method whose receiver has the first type.
func (c *Caller) chooseByType(t *Thread, class, method string, goTypes []reflect.Type) (*site, overload.Choice, error) {
	args := make([]overload.Argument, len(goTypes))
	for i, goType := range goTypes {
		var err error
		if args[i], err = c.Space.DescribeType(t, goType); err != nil {
			return nil, overload.Choice{}, err
		}
	}
	try := func(mode callMode, method string, skip int) (*site, overload.Choice, error) {
		s, err := c.site(t, siteKey{mode: mode, class: class, method: method}, nil)
		if err != nil {
			return nil, overload.Choice{}, err
		}
		choice, err := resolve(t, s, args[skip:], func(i int) string { return "Go's " + goTypes[skip+i].String() })
		return s, choice, err
	}
	if method == "new" || strings.HasPrefix(method, "new(") {
		return try(constructorCall, method[len("new"):], 0)
	}
	s, choice, err := try(staticCall, method, 0)
	if err == nil || throw.Is(err, "java/lang/Throwable") || len(args) == 0 {
		return s, choice, err
	}
	instanceSite, instanceChoice, instanceErr := try(instanceCall, method, 1)
	if instanceErr == nil || s == nil {
		return instanceSite, instanceChoice, instanceErr
	}
	return s, choice, err
}

// Call makes the call.
func (p *Prepared[R]) Call(ctx context.Context, args ...value.Argument) (result R, err error) {
	body := func(t *Thread) (err error) {
		result, err = p.run(t, args)
		return err
	}
	if err = p.caller.Pool.Do(ctx, body); err != nil && p.site.mode == instanceCall {
		err = Anyway(ctx, p.site.methods[0].Name(), err, func(ctx context.Context) error { return p.caller.Pool.Do(ctx, body) })
	}
	return result, err
}

func (p *Prepared[R]) run(t *Thread, args []value.Argument) (result R, err error) {
	c, choice := p.caller, &p.choice
	var receiver object.Handle
	if p.site.mode == instanceCall {
		if receiver, err = p.receiver(t, &args[0]); err != nil {
			return result, err
		}
		args = args[1:]
	}
	for i := range args {
		if args[i].IsLong() { // its Go type chose as an int would
			if wider, err := c.choose(t, p.site, args); err == nil {
				choice = wider
			}
			break
		}
	}
	returned, err := c.invoke(t, p.site, choice, receiver, args)
	if returned.Kind == classfile.Void {
		return result, err
	}
	return value.Receive[R](c.Space, t, p.result, returned.Value, returned.Kind)
}

// receiver has a short way for an object of the right class, and else converts as for any argument.
func (p *Prepared[R]) receiver(t *Thread, a *value.Argument) (object.Handle, error) {
	if o := a.Object(); o != nil {
		h, err := p.caller.Space.Handle(t, o)
		if err != nil || h.Get().IsInstanceOf(p.site.class) {
			return h, err
		}
	}
	v, err := p.caller.Space.ToJava(t, a, p.site.class)
	if err == nil && v.Handle.IsNull() {
		err = p.site.refuse(v.Handle)
	}
	return v.Handle, err
}

// CallDirect makes the call of a method that is Direct.
func (p *Prepared[R]) CallDirect(ctx context.Context, args ...object.Value) (R, error) {
	bits, err := p.caller.Pool.CallStatic(ctx, p.choice.Method, args)
	return *(*R)(unsafe.Pointer(&bits)), err
}
