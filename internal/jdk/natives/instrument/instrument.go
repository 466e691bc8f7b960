// Package instrument starts Java agents, and implements the natives of java.lang.instrument.
//
// Reaches: Stderr.
package instrument

import (
	"errors"
	"slices"

	"github.com/bromovm/bromo/internal/classes/redefine"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	implementation = "sun/instrument/InstrumentationImpl"
	aString        = "Ljava/lang/String;"
	aClass         = "Ljava/lang/Class;"
)

// Register binds the package's natives. All but one take the receiver and the agent's number first.
func (a *Agents) Register(r *binding.Registry) {
	type env = binding.Env
	type handle = object.Handle
	c := r.Class(implementation)
	c.Bind("loadAgent0", "("+aString+")V", binding.Proc1(a.launch))
	c.Bind("jarFile", "(J)"+aString, binding.Func2(func(e *env, _ handle, n int64) (object.Object, error) { return e.NewString(a.list()[n].path) }))
	c.Bind("isRetransformClassesSupported0", "(J)Z", binding.Func2(func(_ *env, _ handle, n int64) (bool, error) { return a.list()[n].canRetransform, nil }))
	c.Bind("setHasTransformers", "(JZ)V", a.transformersSetter(once))
	c.Bind("setHasRetransformableTransformers", "(JZ)V", a.transformersSetter(repeatable))
	c.Bind("setNativeMethodPrefixes", "(J["+aString+"Z)V", binding.Proc4(a.setPrefixes))
	c.Bind("isModifiableClass0", "(J"+aClass+")Z", binding.Func3(func(_ *env, _ handle, _ int64, class handle) (bool, error) {
		return redefine.IsModifiable(class.Mirrored()), nil
	}))
	c.Bind("retransformClasses0", "(J["+aClass+")V", binding.Proc3(retransformClasses))
	c.Bind("redefineClasses0", "(J[Ljava/lang/instrument/ClassDefinition;)V", binding.Proc3(redefineClasses))
	c.Bind("getAllLoadedClasses0", "(J)["+aClass, binding.Func2(func(e *env, _ handle, _ int64) (object.Object, error) {
		return newClasses(e, e.Loaders.AllLoaded)
	}))
	c.Bind("getInitiatedClasses0", "(JLjava/lang/ClassLoader;)["+aClass, binding.Func3(func(e *env, _ handle, _ int64, classLoader handle) (object.Object, error) {
		return newClasses(e, e.Loaders.InitiatedBy(e.Loaders.Of(classLoader.Get())))
	}))
	c.Bind("getObjectSize0", "(JLjava/lang/Object;)J", binding.Func3(func(_ *env, _ handle, _ int64, o handle) (int64, error) {
		return int64(o.Get().Size()), nil
	}))
	c.Bind("appendToClassLoaderSearch0", "(J"+aString+"Z)V", binding.Proc4(func(e *env, _ handle, _ int64, jar handle, toBoot bool) error {
		if toBoot {
			return appendToBoot(e, jar.Text())
		}
		return appendToSystem(e, jar.Text())
	}))
}

func (a *Agents) transformersSetter(k kind) binding.Function {
	return binding.Proc3(func(_ *binding.Env, _ object.Handle, n int64, has bool) error {
		a.list()[n].hasTransformers[k].Store(has)
		return nil
	})
}

func (a *Agents) setPrefixes(e *binding.Env, _ object.Handle, n int64, prefixes object.Handle, canRetransform bool) error {
	var own, all []string
	for i := range prefixes.Get().Refs() {
		if prefix := prefixes.Get().Element(i).Text(); prefix != "" {
			own = append(own, prefix)
		}
	}
	k := once
	if canRetransform {
		k = repeatable
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.list()[n].prefixes[k] = own
	for _, k := range []kind{once, repeatable} {
		for _, agent := range a.list() {
			all = append(all, agent.prefixes[k]...)
		}
	}
	e.Natives.SetPrefixes(all)
	return nil
}

func newClasses(e *binding.Env, classes func(func(*object.Class) bool)) (object.Object, error) {
	var mirrors []object.Handle
	e.StopTheWorld(func() {
		for c := range classes {
			mirrors = append(mirrors, e.Handle(c.Mirror().Get()))
		}
	})
	return e.Resolver.NewArrayOf(e.Thread, e.Globals.Classes.Class.Get(), mirrors)
}

func retransformClasses(e *binding.Env, _ object.Handle, _ int64, classes object.Handle) error {
	if slices.Contains(classes.Get().Refs(), 0) {
		return throw.Bare(throw.NullPointer)
	}
	definitions := make([]redefine.Definition, classes.Get().Length())
	for i := range definitions {
		definitions[i].Class = e.Handle(classes.Get().Element(i)).Mirrored()
	}
	return exceptionFor(redefine.Classes(e.Thread, e.Resolver, definitions))
}

func redefineClasses(e *binding.Env, _ object.Handle, _ int64, given object.Handle) error {
	definitions := make([]redefine.Definition, given.Get().Length())
	for i := range definitions {
		d := given.Get().Element(i)
		if d.IsNull() {
			return throw.Bare(throw.NullPointer)
		}
		definitions[i] = redefine.Definition{Class: e.Handle(d.Field(known.ClassDefinitionClass)).Mirrored(),
			Bytes: append([]byte{}, d.Field(known.ClassDefinitionFile).Bytes()...)}
	}
	return exceptionFor(redefine.Classes(e.Thread, e.Resolver, definitions))
}

// exceptionFor gives a refusal the exception that it has on HotSpot.
func exceptionFor(err error) error {
	refusal, isRefused := errors.AsType[redefine.Refusal](err)
	switch {
	case !isRefused:
		return err
	case refusal == redefine.Unmodifiable:
		return throw.Bare("java/lang/instrument/UnmodifiableClassException")
	case refusal == redefine.InvalidFormat:
		return throw.Bare(throw.ClassFormat)
	case refusal == redefine.UnsupportedVersion:
		return throw.Bare(throw.UnsupportedClassVersion)
	case refusal == redefine.Circular:
		return throw.Bare(throw.ClassCircularity)
	case refusal == redefine.FailsVerification:
		return throw.Bare(throw.Verify)
	case refusal == redefine.WrongName:
		return throw.New(throw.NoClassDefFound, "%v", refusal)
	default:
		return throw.New(throw.UnsupportedOperation, "%v", refusal)
	}
}
