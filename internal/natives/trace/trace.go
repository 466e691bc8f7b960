// Package trace implements the natives that look at Java stacks: stack traces, StackWalker and thread dumps.
package trace

import "github.com/bromovm/bromo/internal/native"

// MaxDepth is the most frames that a stack trace records.
const MaxDepth = 1024

const (
	anyObject = "Ljava/lang/Object;"
	anElement = "L" + elementClass + ";"
)

// Register binds the package's natives.
func Register(r *native.Registry) {
	r.Class(throwableClass).Bind("fillInStackTrace", "(I)Ljava/lang/Throwable;", native.Func2(fillInStackTrace))
	r.Class("java/lang/NullPointerException").Bind("getExtendedNPEMessage", "()Ljava/lang/String;", native.Func1(nullMessage))
	r.Class(elementClass).Bind("initStackTraceElements", "(["+anElement+anyObject+"I)V", native.Proc3(initElements))
	bindThreads(r)
	bindWalker(r)
}
