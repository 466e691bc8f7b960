package recorder

// The classes of events that Java code declares.
//
// HotSpot registers each as it is initialized, which loads much of the recorder. Here that waits until the JDK asks for
// the class, or has created the recorder.

import (
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/classes/redefine"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type eventClasses struct {
	// These two hold serial numbers.
	offered, instrumented sync.Map
	unloaded              atomic.Int64
}

// typeID lies above the numbers of the VM's own types.
func typeID(c *object.Class) int64 { return 1000 + int64(c.Serial) }

// configurationOf is nil for a class that cannot be recorded.
func configurationOf(c *object.Class) *object.Field {
	if f := c.DeclaredField(jfr.ConfigurationField, "Ljava/lang/Object;"); f != nil && f.IsStatic() && c.Is(object.IsEvent) {
		return f
	}
	return nil
}

// registersItself goes by the nearest @Registered. Only the root of programs' events has one that is true.
func registersItself(c *object.Class) bool {
	for ; c != nil; c = c.Super.Get() {
		if value, found := c.Pool().AnnotationFlag(c.Attributes, "Ljdk/jfr/Registered;"); found {
			return value
		}
	}
	return false
}

// offer registers a class that has been initialized, the first time that it is called for it.
func (r *Recorder) offer(e *binding.Env, c *object.Class) error {
	if configurationOf(c) == nil || !registersItself(c) {
		return nil
	}
	if _, isKnown := r.classes.offered.LoadOrStore(c.Serial, nil); isKnown || !c.Mirror().Get().Object(configurationOf(c).Offset).IsNull() {
		return nil
	}
	_, err := e.CallStatic("jdk/jfr/FlightRecorder", "register", "("+aClass+")V", c.Mirror().Value())
	return err
}

func (r *Recorder) allEventClasses(e *binding.Env) (object.Object, error) {
	var mirrors []object.Handle
	e.StopTheWorld(func() {
		for c := range e.Loaders.Classes {
			if c.Is(object.IsEvent) && !c.Flags.Has(classfile.Abstract) && c.State() >= object.Initializing && c.State() != object.Failed {
				mirrors = append(mirrors, e.Handle(c.Mirror().Get()))
			}
		}
	})
	for _, mirror := range mirrors {
		if c := mirror.Mirrored(); c.State() == object.Initialized {
			if err := r.offer(e, c); throw.IsUnwind(err) { // one class that is no valid event must not stop the others
				return object.Object{}, err
			}
		}
	}
	array, err := e.Keep(e.Resolver.NewArrayOf(e.Thread, e.Globals.Classes.Object.Get(), mirrors))
	if err != nil {
		return object.Object{}, err
	}
	list, err := e.CallStatic("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;", array.Value())
	return list.Handle.Get(), err
}

func (r *Recorder) configuration(e *binding.Env, class object.Handle) (object.Object, error) {
	c := class.Mirrored()
	f := configurationOf(c)
	if f == nil {
		return object.Object{}, nil
	}
	if c.State() == object.Initialized {
		if err := r.offer(e, c); err != nil {
			return object.Object{}, err
		}
	} else if c.State() != object.Initializing {
		if err := e.Resolver.Initialize(e.Thread, c); err != nil {
			return object.Object{}, err
		}
		return r.configuration(e, class)
	}
	return class.Get().Object(f.Offset), nil
}

func setConfiguration(_ *binding.Env, class, configuration object.Handle) (bool, error) {
	f := configurationOf(class.Mirrored())
	if f != nil {
		class.Get().SetObject(f.Offset, configuration.Get())
	}
	return f != nil, nil
}

// instrument has the JDK give the classes' methods their bodies.
func (r *Recorder) instrument(e *binding.Env, classes object.Handle) error {
	var definitions []redefine.Definition
	for i := range int(classes.Get().Length()) {
		class := e.Handle(classes.Get().Element(i))
		c := class.Mirrored()
		if configurationOf(c) == nil || !redefine.IsModifiable(c) {
			continue
		}
		file, err := e.Keep(e.NewBytes(c.Version().File.Get()))
		if err != nil {
			return err
		}
		changed, err := e.CallStatic("jdk/jfr/internal/JVMUpcalls", "onRetransform", "(JZZ"+aClass+"[B)[B",
			object.Long(typeID(c)), object.Bool(false), object.Bool(false), class.Value(), file.Value())
		if err != nil {
			return err
		}
		definitions = append(definitions, redefine.Definition{Class: c, Bytes: append([]byte{}, changed.Handle.Get().Bytes()...)})
	}
	if err := redefine.Classes(e.Thread, e.Resolver, definitions); err != nil {
		return err
	}
	for _, d := range definitions {
		r.classes.instrumented.Store(d.Class.Serial, nil)
	}
	return nil
}

// unloading runs while the world is stopped.
func (r *Recorder) unloading(l *object.Loader) {
	for c := l.FirstClass.Get(); c != nil; c = c.Next.Get() {
		if c.Is(object.IsEvent) {
			r.classes.unloaded.Add(1)
			r.classes.offered.Delete(c.Serial)
			r.classes.instrumented.Delete(c.Serial)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stacks = nil
}
