package ir

import "math"

// Op is what a Value does.
type Op uint8

// The operations. Arguments are in parentheses.
const (
	Removed Op = iota
	// Alias (value) has been replaced by its argument, until Graph.Clean takes it away.
	Alias

	// Const has its bits in Aux; one of type Ref is null. Constants are in no block.
	Const
	// Object is the constant object whose index among the compilation's objects is Aux.
	Object
	// Virtual (field values) is an object of Class that only frame states refer to. Aux indexes Graph.Layouts.
	Virtual
	// Param is the argument at position Aux, as the bits that were passed.
	Param
	// Incoming is the slot Aux of the interpreted frame that loop code takes over, counted from the last.
	Incoming
	// Phi has an argument for each predecessor of its block.
	Phi
	// Pi (value, proof) is the value, as it is known to be once the Guard or Assume that is its proof has passed.
	// Whatever is safe only because of that proof uses the Pi, and so cannot move above it.
	Pi

	Add
	Sub
	Mul
	Div // the divisor is not zero
	Rem
	And
	Or
	Xor
	Shl
	Shr
	Ushr
	RotateLeft
	Min
	Max
	MulHigh
	Neg
	Abs
	Sqrt
	Round // to an integer, in the direction Aux: 0 nearest, 1 down, 2 up
	Fma
	LeadingZeros
	TrailingZeros
	BitCount
	ReverseBytes
	// Convert is a primitive conversion from its argument's type, Narrow one to the Kind, and Bits a reinterpretation.
	Convert
	Narrow
	Bits
	// Order (x, y) is -1, 0 or 1, or Aux if they are unordered.
	Order
	// Test (x, y) is 1 if Cond holds, and else 0.
	Test
	// Select (x, y, yes, no) is one of two integers or references, as Cond holds of two others or not.
	Select

	// Lanewise (vectors) applies the operation Aux to lanes of the Kind. A Test gives all ones, for Equal, Greater or a
	// floating-point GreaterEqual, and a Select takes that first. A Mul of longs takes their low halves, unsigned. A
	// floating-point Min gives the second if they are unordered or both zero. build/lanes.go knows what there is.
	Lanewise
	// ShiftLanes (vector, count) is the shift Aux of each lane, by the first long of another vector.
	ShiftLanes
	// Broadcast (bits) fills each lane of the Kind.
	Broadcast
	// Recast (vector) converts the first lanes to the Kind: see Recasting. A narrower integer has half the size, and fits.
	Recast
	// Window (vector) is some of its bytes, and then zeroes: see WindowOf.
	Window
	// FirstWord (vector) is a long, and SignBits (vector) an int with the top bit of each byte.
	FirstWord
	SignBits

	// ClassOf (object) is the offset of its class, or zero for null.
	ClassOf
	// Length (array).
	Length
	// Metadata (offset) is the Int or the Double at Aux bytes from an offset in the range. It is constant for as long as a
	// frame lives, and for good if the value is Immutable.
	Metadata
	// IsSubtype (class, super) is 1 or 0. Class zero is a subtype of nothing.
	IsSubtype
	// Selected (class) is the method that the class runs for the interface method Aux, or zero if that is not known yet.
	Selected
	// Mirror (cell) is the object in a cell.
	Mirror
	// ThreadIdentity is the 32 bits at Aux bytes into the Identity of the thread's block.
	ThreadIdentity
	// CurrentThread is the java.lang.Thread, in a method that does not change it.
	CurrentThread

	// Load (object) and Store (object, value) access the field at offset Aux, of that Kind.
	Load
	// LoadElement (array, index) and StoreElement (array, index, value) reach Aux elements past the index.
	LoadElement
	// LastLocked is the object on top of the lock stack.
	LastLocked
	// New is an instance of Class.
	New
	// NewArray (class, length) has elements of 1<<Aux bytes. The length is not negative.
	NewArray

	// The operations from here on have effects, and stay even if nothing uses them.

	Store
	StoreElement
	// RawLoad (object, offset) and those up to Exchange are Unsafe's accesses.
	RawLoad
	RawStore // (object, offset, value); Aux is the only Place that it can change, or zero
	// LoadVector (object, offset) and StoreVector (object, offset, vector) access Aux bytes, as Unsafe would.
	LoadVector
	StoreVector
	CompareAndSwap // (object, offset, expected, value) returns what was there
	FetchAndAdd    // (object, offset, value)
	Exchange       // (object, offset, value)
	// LoadThread and StoreThread (value) access the 32 bits at Aux in the thread's block.
	LoadThread
	StoreThread
	// Fence has the masm.Ordering in Aux, and keeps loads from moving across it. The three atomic accesses have the full one.
	Fence
	// Keep (object) keeps its argument reachable.
	Keep
	// Overwritten comes just before a call that is flagged ReadOnly, but does write to the Place in Aux.
	Overwritten
	// Checkpoint holds a State for later passes.
	Checkpoint
	// Guard (x, y) leaves for the interpreter, with the Reason in Aux, unless Cond holds.
	// A third argument lets it pass if that is null.
	Guard
	// Assume stands at the start of a block for what the branch to it has shown.
	Assume
	// Poll is a safepoint. If Aux is 1 it is the method's entry, and checks that the frame fits.
	Poll
	// Count adds one to the blob's counter Aux, and CountClass (class) to a row of the table that starts there.
	Count
	CountClass
	Lock // (object)
	// Unlock undoes the last Lock.
	Unlock
	// Call (arguments) calls a method, or a routine that stands in for it: see CallTo.
	Call
	// CallIndirect (arguments, method).
	CallIndirect
	// Caught, as an Int, is nonzero if the last call threw. As a Ref it takes the exception.
	Caught
	// NewMultiArray (class, lengths) takes an int array.
	NewMultiArray
	// Leaf (up to two words) calls the runtime's leaf routine Aux.
	Leaf
	// Vectors runs Graph.VectorLoops[Aux].
	Vectors
	// Lane is what the last Vectors left at Aux bytes into its results.
	Lane

	// The operations from here on end a block.

	Jump
	// If (x, y) goes to the first successor if Cond holds.
	If
	// Switch (index) goes to the successor that Graph.Tables[Aux] names for the index, which is within the table.
	Switch
	Return // (value), or nothing
	// Trap leaves for the interpreter, with the Reason in Aux.
	Trap
	Throw // (exception)
)

//go:generate go run golang.org/x/tools/cmd/stringer@v0.40.0 -type Op,Type -output names.go

// IsConstant reports whether the operation is in no block and needs no home.
func (op Op) IsConstant() bool { return op == Const || op == Object }

// IsPure reports whether the result depends only on the arguments.
func (op Op) IsPure() bool { return op == Pi || Add <= op && op <= CurrentThread }

// IsOnLanes reports whether the operation takes or makes a Vector.
func (op Op) IsOnLanes() bool {
	return Lanewise <= op && op <= SignBits || op == LoadVector || op == StoreVector
}

// IsRaw reports whether the operation is one of Unsafe's accesses.
func (op Op) IsRaw() bool { return RawLoad <= op && op <= Exchange }

// HasEffect reports whether a value must stay even if nothing uses it.
func (op Op) HasEffect() bool { return op >= Store }

// Commutes reports whether the two arguments may be swapped.
func (op Op) Commutes() bool {
	return op == Add || op == Mul || op == And || op == Or || op == Xor || op == Min || op == Max || op == MulHigh
}

// Evaluate applies an operation to two integers, if it is one of those that fold.
func (op Op) Evaluate(t Type, x, y int64) (int64, bool) {
	switch count := y & (t.Bits() - 1); op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	case Shl:
		return x << count, true
	case Shr:
		return x >> count, true
	case Ushr:
		return int64(uint64(x) & (math.MaxUint64 >> (64 - t.Bits())) >> count), true
	case Min:
		return min(x, y), true
	case Max:
		return max(x, y), true
	default:
		return 0, false
	}
}

// Type is the kind of register value that an operation yields.
type Type uint8

// The types. An Int or a Ref in a register has zero in the upper half.
const (
	None Type = iota
	Int
	Long
	Float
	Double
	Ref
	Vector // see lanes.go
)

// IsGeneral reports whether values of the type live in the general registers.
func (t Type) IsGeneral() bool { return !t.IsFloat() && t != Vector }

// IsFloat reports whether the type is Float or Double.
func (t Type) IsFloat() bool { return t == Float || t == Double }

// IsWide reports whether the type has 64 bits, and takes two slots in the interpreter.
func (t Type) IsWide() bool { return t == Long || t == Double }

// Bits is the width of a number of the type.
func (t Type) Bits() int64 {
	if t.IsWide() {
		return 64
	}
	return 32
}

// Cond is a relation between two values. Each even one is followed by its negation.
type Cond uint8

// The relations. Below and Above are unsigned.
const (
	Equal Cond = iota
	NotEqual
	Less
	GreaterEqual
	Greater
	LessEqual
	Below
	AboveEqual
	Above
	BelowEqual

	// OrUnordered makes a floating-point relation hold for NaN too.
	OrUnordered Cond = 16
)

// Relation is c without OrUnordered.
func (c Cond) Relation() Cond { return c &^ OrUnordered }

// Negate is the relation that holds of values of a type whenever c does not.
func (c Cond) Negate(t Type) Cond {
	if t.IsFloat() {
		c ^= OrUnordered
	}
	return c ^ 1
}

// Swap is the relation with its sides exchanged.
func (c Cond) Swap() Cond {
	return c&OrUnordered | [...]Cond{Equal, NotEqual, Greater, LessEqual, Less, GreaterEqual, Above, BelowEqual, Below, AboveEqual}[c.Relation()]
}

// Holds applies an integer relation. An Int must have been sign-extended.
func (c Cond) Holds(x, y int64) bool {
	holds := [...]bool{x == y, x < y, x > y, uint64(x) < uint64(y), uint64(x) > uint64(y)}[c/2]
	return holds != (c&1 != 0)
}

func (c Cond) String() string {
	name := [...]string{"==", "!=", "<", ">=", ">", "<=", "<u", ">=u", ">u", "<=u"}[c.Relation()]
	if c&OrUnordered != 0 {
		return name + "?"
	}
	return name
}
