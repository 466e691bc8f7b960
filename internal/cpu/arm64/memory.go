package arm64

const isVector, isLoad = 1 << 26, 1 << 22

// transferred gives the bits that name a register of either kind in a load or a store.
func transferred(r Operand) uint32 {
	if v, ok := r.(Vector); ok {
		return isVector | uint32(v)
	}
	return uint32(r.(Register))
}

func (a *Assembler) access(op uint32, size Size, r Operand, at Address) {
	need(at.Fits(size) && at.Base != ZR, "address does not fit")
	op |= 0x38000000 | size.log()&3<<30 | size.log()>>2<<23 | uint32(at.Base)<<5 | transferred(r)
	switch {
	case at.Scale > 1:
		a.emit(op | 0x207800 | uint32(at.Index)<<16)
	case at.Scale == 1:
		a.emit(op | 0x206800 | uint32(at.Index)<<16)
	case at.isScaledOffset(size):
		a.emit(op | 1<<24 | uint32(at.Disp)>>size.log()<<10)
	default:
		a.emit(op | signedField(int64(at.Disp), 9)<<12 | uint32(at.Update)<<10)
	}
}

// Load fills a Register or a Vector, with zeroes above.
func (a *Assembler) Load(size Size, r Operand, at Address) { a.access(isLoad, size, r, at) }

// LoadSigned loads an integer, and widens it with its sign.
func (a *Assembler) LoadSigned(to, from Size, r Register, at Address) {
	need(from < to, "nothing to widen")
	a.access((3-to.wide())<<22, from, r, at)
}

// Prefetch starts to load a line that is to be written. Its address is like that of a load of 64 bits.
func (a *Assembler) Prefetch(at Address) {
	const forStoreToFirstLevel = Register(0b10000)
	a.access(2<<22, S64, forStoreToFirstLevel, at)
}

// Store stores a Register or a Vector.
func (a *Assembler) Store(size Size, r Operand, at Address) { a.access(0, size, r, at) }

// LoadLiteral loads 32 or 64 bits from among the code.
func (a *Assembler) LoadLiteral(size Size, r Operand, at Label) {
	a.near(0x18000000|(size.log()-2)<<30|transferred(r), at)
}

func (a *Assembler) pair(op uint32, size Size, first, second Operand, at Address) {
	need(at.FitsPair(size) && at.Base != ZR, "address does not fit")
	op |= 0x28000000 | transferred(first) | transferred(second)&31<<10 | uint32(at.Base)<<5
	if op&isVector != 0 {
		op |= (size.log() - 2) << 30
	} else {
		op |= size.wide() << 31
	}
	mode := uint32(at.Update)
	if at.Update == NoUpdate {
		mode = 2
	}
	a.emit(op | mode<<23 | signedField(int64(at.Disp/int32(size)), 7)<<15)
}

// LoadPair loads two registers of one kind from neighbouring places.
func (a *Assembler) LoadPair(size Size, first, second Operand, at Address) {
	a.pair(isLoad, size, first, second, at)
}

// StorePair stores them.
func (a *Assembler) StorePair(size Size, first, second Operand, at Address) {
	a.pair(0, size, first, second, at)
}

// Ordered is an access that orders others, at the address in a register. The address must be aligned.
type Ordered uint32

// The ordered accesses. Those from Casal on need the Large System Extensions.
const (
	// Ldar loads r, and acquires. It also waits for an earlier Stlr.
	Ldar Ordered = 0x08dffc00
	// Stlr releases, and stores r.
	Stlr Ordered = 0x089ffc00
	// Ldaxr is Ldar, and starts to watch the address.
	Ldaxr Ordered = 0x085ffc00
	// Stlxr is Stlr and sets other to zero, unless the watch has ended.
	Stlxr Ordered = 0x0800fc00

	// Casal stores r if memory equals other, and leaves what memory held in other.
	Casal Ordered = 0x08e0fc00
	// Ldaddal adds other to memory, and leaves what that held in r. It acquires and releases.
	Ldaddal Ordered = 0x38e00000
	// Swpal is Ldaddal, but stores other as it is.
	Swpal Ordered = 0x38e08000
	// Ldseta sets the bits of other in memory, leaves what that held in r, and acquires.
	Ldseta Ordered = 0x38a03000
)

// Access emits Ldar, Stlr or Ldaxr.
func (a *Assembler) Access(op Ordered, size Size, r, address Register) {
	a.Atomic(op, size, none, r, address)
}

// Atomic emits the others.
func (a *Assembler) Atomic(op Ordered, size Size, other, r, address Register) {
	a.emit(uint32(op) | size.log()<<30 | fields(r, address, other))
}

// Written tells whether an instruction that faulted is an access, and if so which general registers it would have
// filled, or ZR. A signal handler calls it, so it must neither grow the stack nor call the runtime.
//
//go:nosplit
//go:norace
func Written(word uint32) (first, second Register, isAccess bool) {
	const class, exclusive, pair, single, atomic = 0x3a000000, 0x08000000, 0x28000000, 0x38000000, 0x01200c00
	r, r2, other := Register(word&31), Register(word>>10&31), Register(word>>16&31)
	switch c := word & class; {
	case c != exclusive && c != pair && c != single:
		return ZR, ZR, false
	case word&isVector != 0:
	case c == exclusive && (word&(1<<21) != 0 || word&(3<<22) == 0): // Casal, or Stlxr, whose loop must end
		return other, ZR, true
	case c == pair && word&isLoad != 0:
		return r, r2, true
	case c == exclusive && word&isLoad != 0, c == single && (word&(3<<22) != 0 || word&atomic == 1<<21):
		return r, ZR, true
	}
	return ZR, ZR, true
}
