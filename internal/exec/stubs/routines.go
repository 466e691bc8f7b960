package stubs

import "github.com/bromovm/bromo/internal/cpu/masm"

// The runtime routines, which package routines implements. Each finds the rest of its inputs in the last Java frame.
const (
	// Poll serves a failed poll.
	Poll masm.Routine = iota + 1
	// Unwind takes the pending exception to its handler, by moving the anchor there.
	Unwind
	// Prepare readies the frame's method for its first call.
	Prepare
	// CallNative runs the frame's native method.
	CallNative
	// FinishNative (where the caller's local references start) ends a call of C for its wrapper, in the safe state.
	FinishNative
	// Resolve resolves the current instruction, and returns the operation to run in its place.
	Resolve
	// SelectMethod (receiver's class, method) returns the method that a call of an interface's method runs.
	SelectMethod
	// SelectInherited is SelectMethod for a method handle that found the method through a class.
	SelectInherited
	// CheckStack throws unless the frame's method, which has not begun, has room to run.
	CheckStack
	// Subroutine (bytecode index) moves the frame's pc to that bytecode, for ret.
	Subroutine
	// Step tells the debugger of the current instruction, and returns the operation to run for it.
	Step

	// Thaw puts a continuation's frames under the entry frame, and goes on with them.
	Thaw

	// HotMethod tells the compiler that the frame's method has reached its call limit, and returns nonzero if it
	// has compiled code now.
	HotMethod
	// HotLoop tells it of the frame's loop, and returns the address of compiled code that takes over there, or zero.
	HotLoop
	// Deoptimize (integer result, floating-point result) replaces a compiled frame with interpreted ones.
	Deoptimize

	// NewInstance (class) and the next three return a new object.
	NewInstance
	// NewArray (array class, length).
	NewArray
	// NewMultiArray (array class, dimensions) takes the lengths from the operand stack.
	NewMultiArray
	// NewMultiArrayOf (array class, int array of lengths).
	NewMultiArrayOf

	// RegisterFinalizer registers the frame's receiver, for Object's constructor.
	RegisterFinalizer
	// Observe hears of a call of the frame's method, which is object.Observed.
	Observe

	// MonitorEnter (object) locks an object.
	MonitorEnter
	// MonitorExit (object) unlocks an object that the frame locked.
	MonitorExit
	// WakeContender (object) finishes an unlock that found the lock contended. It never reaches a safepoint.
	WakeContender
	// ReleaseFrame unlocks what the frame holds as it returns.
	ReleaseFrame

	// ThrowNullPointer and those after it always throw.
	ThrowNullPointer
	// ThrowIndex (array, index).
	ThrowIndex
	// ThrowArrayStore (value's class).
	ThrowArrayStore
	// ThrowClassCast (object's class, wanted class).
	ThrowClassCast
	// ThrowDivideByZero has no arguments.
	ThrowDivideByZero
	// ThrowAbstractMethod (receiver's class, method).
	ThrowAbstractMethod
	// ThrowWrongReceiver (receiver's class, interface).
	ThrowWrongReceiver
	// ThrowFault reports the thread's bad access.
	ThrowFault

	// FloatRemainder (x, y) is a leaf.
	FloatRemainder
	// DoubleRemainder (x, y) is a leaf.
	DoubleRemainder
	// NanoTime and WallTime are leaves, for System's two clocks.
	NanoTime
	WallTime
	// Exp (x), Log (x) and Pow (x, y) are leaves, in the order of package elementary. NaN means that the JDK's code must run.
	Exp
	Log
	Pow
)
