package reflection

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func bindOtherJDKs(r *binding.Registry) {
	r.Class(classClass).Of(known.JDK26).Bind("forName0", "("+aString+"ZLjava/lang/ClassLoader;)"+aClass,
		binding.Func3(func(e *binding.Env, name object.Handle, initialize bool, loader object.Handle) (object.Object, error) {
			return forName(e, name, initialize, loader, object.Handle{})
		}))

	// JDK 21 asks the VM what later ones keep in a Class.
	c := r.Class(classClass).Of(known.JDK21)
	c.Bind("isArray", "()Z", classFact((*object.Class).IsArray))
	c.Bind("isInterface", "()Z", classFact((*object.Class).IsInterface))
	c.Bind("isPrimitive", "()Z", classFact((*object.Class).IsPrimitive))
	c.Bind("getModifiers", "()I", classFact(func(c *object.Class) int32 {
		return int32(object.GetField[uint16](c.Mirror().Get(), known.ClassModifiers))
	}))
	domain := classFact(func(c *object.Class) object.Object { return c.Mirror().Get().Field(known.ClassProtectionDomain) })
	c.Bind("getProtectionDomain0", "()Ljava/security/ProtectionDomain;", domain)
	r.Class("java/security/AccessController").Of(known.JDK21).Bind("getProtectionDomain", "("+aClass+")Ljava/security/ProtectionDomain;", domain)
	c.Bind("getSigners", "()["+anyObject, binding.Func1(signers))
	c.Bind("setSigners", "(["+anyObject+")V", binding.Proc2(func(_ *binding.Env, this, signers object.Handle) error {
		if hasFile(this.Mirrored()) {
			this.Get().SetField(known.ClassSigners, signers.Get())
		}
		return nil
	}))

	r.Class("jdk/internal/reflect/NativeMethodAccessorImpl").Of(known.JDK21).
		Bind("invoke0", "(L"+methodClass+";"+anyObject+"["+anyObject+")"+anyObject, binding.Func3(invoke))
	r.Class("jdk/internal/reflect/NativeConstructorAccessorImpl").Of(known.JDK21).
		Bind("newInstance0", "(L"+constructorClass+";["+anyObject+")"+anyObject, binding.Func2(newInstance))
}

// signers returns a copy, which the caller may change.
func signers(e *binding.Env, this object.Handle) (object.Object, error) {
	own := e.Handle(this.Get().Field(known.ClassSigners))
	if own.IsNull() {
		return object.Object{}, nil
	}
	const copyOf = "([" + anyObject + "I)[" + anyObject
	copied, err := e.CallStatic("java/util/Arrays", "copyOf", copyOf, own.Value(), object.Int(own.Get().Length()))
	return copied.Handle.Get(), err
}
