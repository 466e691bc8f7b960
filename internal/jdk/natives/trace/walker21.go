package trace

// JDK 21 gives a batch by its size, takes back its end, and describes a frame by a MemberName or a bare Class.

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func bindWalker21(c binding.Binder) {
	c.Bind("callStackWalk", "(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II["+anyObject+")"+anyObject,
		binding.Func8(func(e *binding.Env, this object.Handle, mode int64, skip int32, scope, continuation object.Handle,
			size, start int32, buffer object.Handle) (object.Object, error) {
			return beginWalk(e, this, int32(mode), skip, scope, continuation, batchEnd(buffer, start, size), start, buffer)
		}))
	c.Bind("fetchStackFrames", "(JJII["+anyObject+")I",
		binding.Func6(func(e *binding.Env, this object.Handle, mode, anchor int64, size, start int32, buffer object.Handle) (int32, error) {
			count, err := continueWalk(e, this, int32(mode), anchor, 0, batchEnd(buffer, start, size), start, buffer)
			return start + count, err
		}))
}

func batchEnd(buffer object.Handle, start, size int32) int32 {
	return min(start+size, buffer.Get().Length())
}

func describeFrame21(e *binding.Env, buffer object.Handle, at int, a frame.Activation, mode int32) error {
	m := a.Method
	if mode&classesOnly != 0 {
		buffer.Get().SetElement(at, m.Class().Mirror().Get())
		return nil
	}
	resolved, err := e.Resolver.NewResolvedMethodName(e.Thread, m)
	if err != nil {
		return err
	}
	const isMethod, isConstructor, kindShift = 0x10000, 0x20000, 24
	flags := isMethod | int32(classfile.RefInvokeSpecial)<<kindShift
	switch {
	case m.IsStatic():
		flags = isMethod | int32(classfile.RefInvokeStatic)<<kindShift
	case m.IsConstructor():
		flags ^= isMethod | isConstructor
	}
	info := buffer.Get().Element(at)
	object.SetField(info, known.StackFrameInfoBCI, int32(a.BCI))
	name := info.Field(known.StackFrameInfoMemberName)
	name.SetField(known.MemberNameMethod, resolved)
	name.SetField(known.MemberNameClazz, m.Class().Mirror().Get())
	object.SetField(name, known.MemberNameFlags, flags|int32(m.Flags))
	return nil
}
