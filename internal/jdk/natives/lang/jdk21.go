package lang

// JDK 21 still has access control. Bromo refuses a security manager, as later JDKs do, so no protection domain matters.
// But a context also carries the Subject of Subject.doAs, and so must be found on the stack.

import (
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	accessController = "java/security/AccessController"
	accessContext    = "java/security/AccessControlContext"
	aContext         = "L" + accessContext + ";"
)

func registerJDK21(r *binding.Registry) {
	class := func(name string) binding.Binder { return r.Class(name).Of(known.JDK21) }
	class("java/lang/Thread").Bind("sleep0", "(J)V", binding.Proc1(func(e *binding.Env, nanos int64) error { return e.Sleep(time.Duration(nanos)) }))
	class("java/lang/StringUTF16").Bind("isBigEndian", "()Z", absent())
	class("java/util/concurrent/atomic/AtomicLong").Bind("VMSupportsCS8", "()Z", query(func(*binding.Env) bool { return true }))
	for _, name := range []string{"isDumpingArchive0", "isDumpingClassList0", "isSharingEnabled0"} {
		class("jdk/internal/misc/CDS").Bind(name, "()Z", absent())
	}

	class("java/lang/System").Observe("implSetSecurityManager", "", func(_ *binding.Env, call frame.Frame) error {
		if call.Handle(call.Local(0)).IsNull() {
			return nil
		}
		return throw.New(throw.UnsupportedOperation, "Bromo does not support a security manager")
	})
	class("java/lang/SecurityManager").Bind("getClassContext", "()[Ljava/lang/Class;", binding.Func1(classContext))

	c := class(accessController)
	c.Bind("ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", binding.Proc1(func(*binding.Env, object.Handle) error { return nil }))
	c.Bind("getInheritedAccessControlContext", "()"+aContext, query(func(e *binding.Env) object.Object {
		return e.Self().Get().Field(known.ThreadInheritedAccessControlContext)
	}))
	c.Bind("getStackAccessControlContext", "()"+aContext, binding.Func0(stackContext))
	for _, action := range []string{"PrivilegedAction", "PrivilegedExceptionAction"} {
		// An observed method stays interpreted, so that its arguments can be read.
		c.Observe("doPrivileged", "(Ljava/security/"+action+";"+aContext+")Ljava/lang/Object;", func(*binding.Env, frame.Frame) error { return nil })
	}
}

// stackContext has the context of the innermost privileged action, if there is one.
func stackContext(e *binding.Env) (object.Object, error) {
	const domains = "([Ljava/security/ProtectionDomain;"
	for a := range e.Activations() {
		if a.Method.Class().Name() == accessController && strings.HasPrefix(a.Method.Name(), "doPrivileged") {
			made, err := e.New(accessContext, domains+aContext+")V", object.Value{}, contextGivenTo(e, a.Method))
			return made.Get(), err
		}
	}
	made, err := e.New(accessContext, domains+"Z)V", object.Value{}, object.Bool(false))
	return made.Get(), err
}

func contextGivenTo(e *binding.Env, m *object.Method) object.Value {
	for f := range frame.Walk(e.Range(), e.Anchor) {
		if m.Is(object.Observed) && f.Kind() == frame.Interpreted && f.Method() == m {
			return f.Handle(f.Local(1)).Value()
		}
	}
	return object.Value{}
}

// classContext lists the classes of the callers. Logging libraries ask a SecurityManager that is not installed.
func classContext(e *binding.Env, _ object.Handle) (object.Object, error) {
	var classes []*object.Class
	for a := range e.Activations() {
		if !a.Method.IsNative() && !link.PassesCallOn(a.Method) {
			classes = append(classes, a.Method.Class())
		}
	}
	return binding.NewArrayOf(e, "java/lang/Class", classes, func(c *object.Class) (object.Object, error) { return c.Mirror().Get(), nil })
}
