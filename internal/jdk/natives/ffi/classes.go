package ffi

// JNI's functions for classes, objects, monitors and exceptions.

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func getVersion(x *env, _ *cabi.Frame) (uint64, error) {
	all := versions(x.Globals.JDK)
	return uint64(all[len(all)-1]), nil
}

func getJavaVM(x *env, f *cabi.Frame) (uint64, error) {
	*at[uintptr](f.Integers[1]) = addressOf(x.vm)
	return 0, nil
}

func (x *env) giveClass(c *object.Class, err error) (uint64, error) {
	if c == nil || err != nil {
		return 0, err
	}
	return x.local(c.Mirror().Get()), nil
}

func defineClass(x *env, f *cabi.Frame) (uint64, error) {
	classLoader := x.handle(f.Integers[2])
	return x.giveClass(x.Loaders.Define(x.Thread, loader.Request{Name: cString(f.Integers[1]), Loader: x.Loaders.Of(classLoader.Get()),
		Bytes: sliceAt[byte](f.Integers[3], int(max(int32(f.Integers[4]), 0)))}))
}

func findClass(x *env, f *cabi.Frame) (uint64, error) {
	const longestName = 1<<16 - 1
	given := cString(f.Integers[1])
	name := given
	if strings.HasPrefix(name, "L") && strings.HasSuffix(name, ";") {
		name = name[1 : len(name)-1]
	}
	switch {
	case f.Integers[1] == 0:
		return 0, throw.New(throw.NoClassDefFound, "No class name given")
	case len(name) > longestName:
		return 0, throw.New(throw.NoClassDefFound, "Class name exceeds maximum length of %d: %s", longestName, given)
	case !mutf8.Valid(name, false) || !classfile.ValidClassName(name):
		return 0, throw.New(throw.NoClassDefFound, "%s", given)
	}
	l, err := x.callersLoader()
	if err != nil {
		return 0, err
	}
	c, err := x.Loaders.Load(x.Thread, l, name)
	if err == nil {
		err = x.Resolver.Initialize(x.Thread, c)
	}
	return x.giveClass(c, err)
}

// callersLoader is that of the native method's class, or of the class that is loading a library. With no Java frame,
// it is the application's.
func (x *env) callersLoader() (*object.Loader, error) {
	for a := range x.Activations() {
		switch c := a.Method.Class(); {
		case link.PassesCallOn(a.Method) || a.Method.Is(object.HiddenFrame):
		case c.Name() == nativeLibraries && c.DefiningLoader().IsBoot():
			from, err := x.CallStatic(nativeLibraries, "getFromClass", "()Ljava/lang/Class;")
			if err != nil {
				return nil, err
			}
			if !from.Handle.IsNull() {
				return from.Handle.Mirrored().DefiningLoader(), nil
			}
			return x.systemLoader()
		default:
			return c.DefiningLoader(), nil
		}
	}
	return x.systemLoader()
}

func (x *env) systemLoader() (*object.Loader, error) {
	system, err := x.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")
	return x.Loaders.Of(system.Handle.Get()), err
}

func getSuperclass(x *env, f *cabi.Frame) (uint64, error) {
	switch c, err := x.class(f.Integers[1]); {
	case err != nil || c.IsInterface() || c.IsPrimitive():
		return 0, err
	case c.IsArray():
		return x.giveClass(x.Globals.Classes.Object.Get(), nil)
	default:
		return x.giveClass(c.Super.Get(), nil)
	}
}

func isAssignableFrom(x *env, f *cabi.Frame) (uint64, error) {
	from, to := x.object(f.Integers[1]).Mirrored(), x.object(f.Integers[2]).Mirrored()
	if from == nil || to == nil {
		return 0, throw.Bare(throw.NullPointer)
	}
	return boolean(from == to || !from.IsPrimitive() && !to.IsPrimitive() && from.IsSubtypeOf(to)), nil
}

func getObjectClass(x *env, f *cabi.Frame) (uint64, error) {
	o, err := x.nonNull(f.Integers[1])
	if err != nil {
		return 0, err
	}
	return x.giveClass(o.Class(), nil)
}

func isInstanceOf(x *env, f *cabi.Frame) (uint64, error) {
	o := x.object(f.Integers[1])
	if o.IsNull() {
		return 1, nil
	}
	c, err := x.class(f.Integers[2])
	return boolean(err == nil && !c.IsPrimitive() && o.IsInstanceOf(c)), err
}

func allocObject(x *env, f *cabi.Frame) (uint64, error) {
	c, err := x.class(f.Integers[1])
	if err != nil {
		return 0, err
	}
	return x.give(x.allocate(c))
}

func (x *env) allocate(c *object.Class) (object.Object, error) {
	switch {
	case c.Shape == object.MirrorShape:
		return object.Object{}, throw.New("java/lang/IllegalAccessException", "%s", c)
	case c.IsPrimitive() || c.IsArray() || c.Flags.Has(classfile.Abstract):
		return object.Object{}, throw.New("java/lang/InstantiationException", "%s", c)
	}
	if err := x.Resolver.Initialize(x.Thread, c); err != nil {
		return object.Object{}, err
	}
	return x.NewInstance(c)
}

func getModule(x *env, f *cabi.Frame) (uint64, error) {
	switch mirror := x.handle(f.Integers[1]); {
	case mirror.IsNull():
		return 0, throw.New(throw.NullPointer, "class is null")
	case mirror.Class().Shape != object.MirrorShape:
		return 0, throw.New(throw.IllegalArgument, "Invalid class")
	default:
		module, err := x.Call(mirror, "getModule", "()Ljava/lang/Module;")
		return x.give(module.Handle.Get(), err)
	}
}

func isVirtualThread(x *env, f *cabi.Frame) (uint64, error) {
	virtual := x.Loaders.Loaded(x.Loaders.Boot(), "java/lang/BaseVirtualThread")
	return boolean(virtual != nil && x.object(f.Integers[1]).IsInstanceOf(virtual)), nil
}

func monitorEnter(x *env, f *cabi.Frame) (uint64, error) {
	o, err := x.nonNull(f.Integers[1])
	if err != nil {
		return 0, err
	}
	return 0, x.LockOutsideFrames(x.Handle(o))
}

func monitorExit(x *env, f *cabi.Frame) (uint64, error) {
	o, err := x.nonNull(f.Integers[1])
	if err != nil {
		return 0, err
	}
	return 0, x.UnlockOutsideFrames(o)
}

func throwObject(x *env, f *cabi.Frame) (uint64, error) {
	o, err := x.nonNull(f.Integers[1])
	if err == nil {
		x.raise(&throw.Thrown{Exception: x.Handle(o)})
	}
	return 0, err
}

// throwNew succeeds as HotSpot's does: also when what it throws is the failure to make the exception.
func throwNew(x *env, f *cabi.Frame) (uint64, error) {
	c, err := x.class(f.Integers[1])
	if err != nil {
		return 0, err
	}
	var exception, message object.Handle
	if f.Integers[2] == 0 {
		exception, err = x.Calls.Construct(x.Thread, c, "()V")
	} else if message, err = x.Keep(x.newStringOfUTF(f.Integers[2])); err == nil {
		exception, err = x.Calls.Construct(x.Thread, c, "(Ljava/lang/String;)V", message.Value())
	}
	if err == nil {
		err = &throw.Thrown{Exception: exception}
	}
	x.raise(err)
	return 0, nil
}

func exceptionCheck(x *env, _ *cabi.Frame) (uint64, error) { return boolean(x.pending != 0), nil }

func exceptionOccurred(x *env, _ *cabi.Frame) (uint64, error) {
	if x.pending == thread.Unwinding { // it has no object, and no Java code can run to make one
		return x.local(x.Globals.StackOverflow.In(x.Range()).Get()), nil
	}
	return x.local(x.pending.In(x.Range())), nil
}

func exceptionClear(x *env, _ *cabi.Frame) (uint64, error) {
	x.takePending()
	return 0, nil
}

func exceptionDescribe(x *env, _ *cabi.Frame) (uint64, error) {
	exception := x.takePending()
	if exception.IsNull() {
		return 0, nil
	}
	name := x.Name()
	x.Blocking(func() { fmt.Fprintf(x.Host.Stderr(), "Exception in thread \"%s\" ", name) })
	if _, err := x.Call(exception, "printStackTrace", "()V"); throw.IsUnwind(err) {
		return 0, err
	}
	return 0, nil
}

func fatalError(x *env, f *cabi.Frame) (uint64, error) {
	fatal(x, cString(f.Integers[1]))
	return 0, nil
}

func newDirectByteBuffer(x *env, f *cabi.Frame) (uint64, error) {
	buffer, err := x.New("java/nio/DirectByteBuffer", "(JJ)V", object.Long(int64(f.Integers[1])), object.Long(int64(f.Integers[2])))
	return x.give(buffer.Get(), err)
}

// directBuffer is null for any other object.
func (x *env) directBuffer(reference uint64) object.Object {
	direct := x.bridge.directBuffer.Load()
	if direct == nil {
		direct = x.Loaders.Loaded(x.Loaders.Boot(), "sun/nio/ch/DirectBuffer")
		x.bridge.directBuffer.Store(direct)
	}
	if o := x.object(reference); direct != nil && o.IsInstanceOf(direct) {
		return o
	}
	return object.Object{}
}

func getDirectBufferAddress(x *env, f *cabi.Frame) (uint64, error) {
	if buffer := x.directBuffer(f.Integers[1]); !buffer.IsNull() {
		return uint64(object.GetField[int64](buffer, known.BufferAddress)), nil
	}
	return 0, nil
}

func getDirectBufferCapacity(x *env, f *cabi.Frame) (uint64, error) {
	if buffer := x.directBuffer(f.Integers[1]); !buffer.IsNull() {
		return uint64(object.GetField[int32](buffer, known.BufferCapacity)), nil
	}
	return failed, nil
}
