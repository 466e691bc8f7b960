// Package masm is the macro-assembler over which the stubs and the interpreter's templates are written once.
//
// Its operations say what to do, not which instruction does it; registers are named by role; and nothing carries
// over in condition flags from one operation to the next. The files that are named for a CPU hold all that is
// particular to it (rule R8).
package masm

// Operator is an operation on two integers or two floating-point numbers.
type Operator int

// The operations. Those from And on are for integers only.
const (
	Add Operator = iota
	Sub
	Mul
	Div
	Rem
	And
	Or
	Xor
	Shl
	Shr
	Ushr
)

// Ordering is a promise about the order in which other threads see this one's accesses. A CPU that keeps the promise
// anyway needs no instruction for it, but the code that relies on it must still ask.
type Ordering uint8

// The orderings of a Fence.
const (
	// Acquire keeps earlier loads ahead of later loads and stores.
	Acquire Ordering = 1 << iota
	// Release keeps earlier loads and stores ahead of later stores.
	Release
	storeLoad
	// Publish keeps earlier stores ahead of later stores.
	Publish
	// BeforeVolatileLoad and AfterVolatileStore keep a volatile store ahead of a later volatile load, where each side
	// has its own. A LoadAcquire needs no BeforeVolatileLoad. AfterVolatileStore is only for compiled code's releasing
	// stores, and any other store needs Full.
	BeforeVolatileLoad
	AfterVolatileStore
	// Full also keeps earlier stores ahead of later loads.
	Full = Acquire | Release | storeLoad
)

// Routine numbers a Go function that generated code can call. It is never zero.
type Routine int

// ThreadLayout gives the offsets, from the Thread register, of the words that the transitions use.
type ThreadLayout struct {
	AnchorSP, AnchorFP, Arguments uintptr
	Base                          uintptr
	GoSP, GoBP, Landing, Limit    uintptr
}

// Assembler emits code for one place in the range.
type Assembler struct {
	cpu    *encoder
	thread ThreadLayout
	// CallVMStub and CallVMLeafStub are the shared halves of CallVM and CallVMLeaf.
	CallVMStub, CallVMLeafStub Label
	// Baseline keeps to the instructions that every CPU of the kind has.
	Baseline bool
	// CalledByC keeps the operations' own temporaries to registers that a C function may destroy.
	CalledByC bool
}

// New starts code that will lie at an offset in the range.
func New(origin uint32, thread ThreadLayout) *Assembler {
	return &Assembler{cpu: newEncoder(origin), thread: thread}
}

// NewLabel makes a label for Bind.
func (a *Assembler) NewLabel() Label { return a.cpu.NewLabel() }

// Bind puts a label here.
func (a *Assembler) Bind(l Label) { a.cpu.Bind(l) }

// Here makes a label for this place.
func (a *Assembler) Here() Label { return a.cpu.Here() }

// LabelAt makes a label for code elsewhere in the range.
func (a *Assembler) LabelAt(offset uint32) Label { return a.cpu.LabelAt(offset) }

// Offset is the offset in the range of the next instruction.
func (a *Assembler) Offset() uint32 { return a.cpu.Offset() }

// Align pads with instructions that do nothing.
func (a *Assembler) Align(n int) { a.cpu.Align(n) }

// Finish returns the code.
func (a *Assembler) Finish() []byte { return a.cpu.Finish() }

// SetLastJavaFrame publishes the current frame in the thread's anchor. The top of the stack must hold the address
// at which the frame will resume.
func (a *Assembler) SetLastJavaFrame() {
	a.Move(S64, At(Thread, a.thread.AnchorFP), FP)
	a.Move(S64, At(Thread, a.thread.AnchorSP), SP)
}

// ResetLastJavaFrame goes back to the frame in the thread's anchor, which the runtime may have moved up the stack,
// and clears the anchor.
func (a *Assembler) ResetLastJavaFrame() {
	a.Move(S64, SP, At(Thread, a.thread.AnchorSP))
	a.Move(S64, FP, At(Thread, a.thread.AnchorFP))
	a.Move(S64, At(Thread, a.thread.AnchorSP), Imm(0))
}

// CallVM calls a runtime routine that may allocate, block, throw or call Java. If it throws, control does not come
// back here. Its result arrives in Tos and FloatTos. Only SP, FP, Base, Thread and Goroutine survive.
func (a *Assembler) CallVM(r Routine, args ...Operand) {
	a.passArguments(r, args)
	a.Call(a.CallVMStub)
}

// JumpToVM is CallVM as a tail call: the routine sees the caller's frame, and returns to it.
func (a *Assembler) JumpToVM(r Routine, args ...Operand) {
	a.passArguments(r, args)
	a.Jump(a.CallVMStub)
}

// CallVMLeaf is CallVM for a routine that cannot allocate, block or throw, and so needs no anchor.
func (a *Assembler) CallVMLeaf(r Routine, args ...Operand) {
	a.passArguments(-r, args)
	a.Call(a.CallVMLeafStub)
}

func (a *Assembler) passArguments(r Routine, args []Operand) {
	for i, arg := range args {
		to := At(Thread, a.thread.Arguments+8*uintptr(i))
		if f, ok := arg.(Float); ok {
			a.MoveFloat(S64, to, f)
		} else {
			a.Move(S64, to, arg)
		}
	}
	a.Request(r)
}

// At is base + displacement.
func At[T ~int | ~int32 | ~uint32 | ~uintptr](base Register, displacement T) Address {
	return Address{Base: base, Disp: int32(displacement)}
}

// Indexed is base + index*scale + displacement.
func Indexed[T ~int | ~int32 | ~uint32 | ~uintptr](base, index Register, scale uint8, displacement T) Address {
	return Address{Base: base, Index: index, Scale: scale, Disp: int32(displacement)}
}

// Request tells the trampoline what to do when it is reached: a routine, its negation for a leaf, or zero to return.
func (a *Assembler) Request(r Routine) { a.Move(S64, Scratch, Imm(r)) }

// BranchIfRequested compares the last Request with a routine.
func (a *Assembler) BranchIfRequested(c Condition, r Routine, target Label) {
	a.Branch(c, S64, Scratch, Imm(r), target)
}

// MoveAny copies 64 bits between memory and a register of either kind.
func (a *Assembler) MoveAny(dst, src Operand) {
	_, toFloat := dst.(Float)
	if _, fromFloat := src.(Float); toFloat || fromFloat {
		a.MoveFloat(S64, dst, src)
	} else {
		a.Move(S64, dst, src)
	}
}
