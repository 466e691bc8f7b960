// Package trace implements the natives that look at Java stacks: stack traces, StackWalker and thread dumps.
//
// Reaches: nothing.
package trace

import "github.com/bromovm/bromo/internal/exec/binding"

const (
	anyObject = "Ljava/lang/Object;"
	anElement = "L" + elementClass + ";"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	r.Class(throwableClass).Bind("fillInStackTrace", "(I)Ljava/lang/Throwable;", binding.Func2(fillInStackTrace))
	r.Class("java/lang/NullPointerException").Bind("getExtendedNPEMessage", "()Ljava/lang/String;", binding.Func1(nullMessage))
	r.Class(elementClass).Bind("initStackTraceElements", "(["+anElement+anyObject+"I)V", binding.Proc3(initElements))
	bindThreads(r)
	bindWalker(r)
}
