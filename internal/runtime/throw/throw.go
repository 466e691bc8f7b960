// Package throw expresses Java exceptions as Go errors.
//
// Go code never sets a pending exception. It returns an error, and the door back into Java throws it:
// an [*Error] describes an exception that is yet to be made, a [*Thrown] carries one that exists, and an
// [*Unwind] leaves Java without running any handler. Any other error becomes an InternalError.
package throw

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The exceptions that the VM and its natives throw most, by internal name.
const (
	AbstractMethod          = "java/lang/AbstractMethodError"
	Arithmetic              = "java/lang/ArithmeticException"
	ArrayIndexOutOfBounds   = "java/lang/ArrayIndexOutOfBoundsException"
	ArrayStore              = "java/lang/ArrayStoreException"
	BootstrapMethod         = "java/lang/BootstrapMethodError"
	ClassCast               = "java/lang/ClassCastException"
	ClassCircularity        = "java/lang/ClassCircularityError"
	ClassFormat             = "java/lang/ClassFormatError"
	ClassNotFound           = "java/lang/ClassNotFoundException"
	CloneNotSupported       = "java/lang/CloneNotSupportedException"
	ExceptionInInitializer  = "java/lang/ExceptionInInitializerError"
	IllegalAccess           = "java/lang/IllegalAccessError"
	IllegalArgument         = "java/lang/IllegalArgumentException"
	IllegalMonitorState     = "java/lang/IllegalMonitorStateException"
	IllegalState            = "java/lang/IllegalStateException"
	IncompatibleClassChange = "java/lang/IncompatibleClassChangeError"
	IndexOutOfBounds        = "java/lang/IndexOutOfBoundsException"
	Instantiation           = "java/lang/InstantiationError"
	Internal                = "java/lang/InternalError"
	Interrupted             = "java/lang/InterruptedException"
	IO                      = "java/io/IOException"
	Linkage                 = "java/lang/LinkageError"
	NegativeArraySize       = "java/lang/NegativeArraySizeException"
	NoClassDefFound         = "java/lang/NoClassDefFoundError"
	NoSuchField             = "java/lang/NoSuchFieldError"
	NoSuchMethod            = "java/lang/NoSuchMethodError"
	NullPointer             = "java/lang/NullPointerException"
	OutOfMemory             = "java/lang/OutOfMemoryError"
	StackOverflow           = "java/lang/StackOverflowError"
	UnsatisfiedLink         = "java/lang/UnsatisfiedLinkError"
	UnsupportedClassVersion = "java/lang/UnsupportedClassVersionError"
	UnsupportedOperation    = "java/lang/UnsupportedOperationException"
	Verify                  = "java/lang/VerifyError"
)

// Error describes an exception of a class that the boot loader knows.
type Error struct {
	Class   string // internal name
	Message string // empty for none
	Cause   error
	// Blank says that an empty Message is the empty string, rather than none.
	Blank bool
}

// New describes an exception with a message.
func New(class, format string, args ...any) *Error {
	message := fmt.Sprintf(format, args...)
	return &Error{Class: class, Message: message, Blank: message == ""}
}

// Bare describes an exception with no message.
func Bare(class string) *Error { return &Error{Class: class} }

// CausedBy sets the exception's cause.
func (e *Error) CausedBy(cause error) *Error {
	e.Cause = cause
	return e
}

func (e *Error) Error() string { return describe(strings.ReplaceAll(e.Class, "/", "."), e.Message) }

// Thrown carries an exception object. Like its handle, it lasts until the Go code returns to Java.
type Thrown struct{ Exception object.Handle }

// Message is the exception's detail message as it was given to its constructor.
func (e *Thrown) Message() string {
	o := e.Exception.Get()
	return o.Field(known.ThrowableDetailMessage).Text()
}

func (e *Thrown) Error() string { return describe(e.Exception.Class().String(), e.Message()) }

func describe(class, message string) string {
	if message == "" {
		return class
	}
	return class + ": " + message
}

// Unwind ends a thread's Java calls by force: no handler runs, and monitors are released.
type Unwind struct{ Cause error }

func (e *Unwind) Error() string { return e.Cause.Error() }

func (e *Unwind) Unwrap() error { return e.Cause }

// IsUnwind reports whether err is a forced unwind, which no code may swallow.
func IsUnwind(err error) bool {
	_, ok := errors.AsType[*Unwind](err)
	return ok
}

// Is reports whether err is an exception of the named class or of a subclass.
func Is(err error, class string) bool {
	if thrown, ok := errors.AsType[*Thrown](err); ok {
		c := thrown.Exception.Class()
		for c != nil && c.Name() != class {
			c = c.Super.Get()
		}
		return c != nil
	}
	if described, ok := errors.AsType[*Error](err); ok {
		return described.Class == class || class == "java/lang/Throwable" || class == Linkage && isLinkageError(described.Class) ||
			class == "java/lang/Error" && strings.HasSuffix(described.Class, "Error")
	}
	return false
}

func isLinkageError(class string) bool {
	switch class {
	case AbstractMethod, BootstrapMethod, ClassCircularity, ClassFormat, ExceptionInInitializer, IllegalAccess,
		IncompatibleClassChange, Instantiation, NoClassDefFound, NoSuchField, NoSuchMethod, UnsatisfiedLink,
		UnsupportedClassVersion, Verify:
		return true
	}
	return false
}

// Fault is the error of an access to memory that is not there.
func Fault() *Error { return New(Internal, "a fault occurred in an unsafe memory access operation") }
