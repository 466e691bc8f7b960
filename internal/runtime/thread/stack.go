package thread

// Stacks have no guard pages: generated code compares the stack pointer with a limit. From the bottom up,
//
//	red     takes what is built with no check: see LargestUnchecked
//	yellow  opens after an overflow, so that there is room to build the error and find its handler
//	        its top, the reserve, lets a critical section of the JDK's locks finish instead of overflowing
//	shadow  must be free above the limit for Go to enter Java
//
// Linux allows a process about 65,000 mappings, so stacks are cut from shared reservations and reused.

import (
	"errors"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The limits of a stack's size.
const (
	DefaultStackSize = 1 << 20
	MinStackSize     = 128 << 10
	MaxStackSize     = 1 << 30
)

// LargestUnchecked bounds a compiled frame, which is built before its check, and also the interpreted frames that
// may replace it.
const LargestUnchecked = 8 << 10

const (
	redZone    = 2*LargestUnchecked + 4<<10
	yellowZone = 48 << 10
	reserve    = 8 << 10
	shadowZone = 4 << 10

	reservationSize = 256 << 20
	// The Block lies inside a page, so that a shallow thread touches that page alone.
	blockInPage = 4<<10 - blockRoom
	blockRoom   = 640
)

// stack is the memory of one thread: size bytes of frames, the Block, and a quarter as much for the lock stack.
type stack struct {
	vmem.Mapping
	size uint64
}

func (s stack) block() *Block { return (*Block)(unsafe.Add(s.Start, s.size+blockInPage)) }

type stackPool struct {
	mu           sync.Mutex
	reservations []vmem.Mapping
	rest         vmem.Mapping
	free         map[uint64][]stack
	// warm stacks are free but keep their pages, so that the next thread costs no system call and no page fault.
	warm []stack
}

func (p *stackPool) take(size uint64) (stack, error) {
	size = min(max(size, MinStackSize), MaxStackSize)
	step := uint64(1) << (bits.Len64(size) - 3) // few distinct sizes, so that stacks are reused
	size = (size + step - 1) &^ (step - 1)
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.warm, func(s stack) bool { return s.size == size }); i >= 0 {
		s := p.warm[i]
		p.warm = slices.Delete(p.warm, i, i+1)
		clear(unsafe.Slice((*byte)(unsafe.Pointer(s.block())), firstLock))
		return s, nil
	}
	if free := p.free[size]; len(free) > 0 {
		p.free[size] = free[:len(free)-1]
		return free[len(free)-1], nil
	}
	total := vmem.PageUp(size + blockInPage + blockRoom + size/4)
	if p.rest.Size < total {
		m, err := vmem.Reserve(max(total, reservationSize), vmem.PageSize)
		if err != nil {
			return stack{}, err
		}
		p.reservations = append(p.reservations, m)
		m.AvoidHugePages()
		p.rest = m
	}
	s := stack{p.rest.Part(0, total), size}
	if err := s.Commit(); err != nil {
		return stack{}, err
	}
	p.rest = p.rest.Part(total, p.rest.Size)
	return s, nil
}

func (p *stackPool) give(s stack) {
	const mostWarm = 16
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.warm) < mostWarm && s.size <= DefaultStackSize {
		p.warm = append(p.warm, s)
		return
	}
	s.Discard()
	if p.free == nil {
		p.free = map[uint64][]stack{}
	}
	p.free[s.size] = append(p.free[s.size], s)
}

func (p *stackPool) close() (err error) {
	for _, m := range p.reservations {
		err = errors.Join(err, m.Unmap())
	}
	return err
}

// StackTop is the address below which the next call into Java builds its frames.
func (t *Thread) StackTop() frame.Address {
	if t.Anchor.SP != 0 {
		return t.Anchor.SP - frame.SaveAreaSize
	}
	return frame.AddressOf(t.Block)
}

func (t *Thread) redLimit() frame.Address { return frame.Address(t.stack.Start) + redZone }

// CanHold reports whether frames that have had their checks may be put back down to sp, with an entry frame's worth to spare.
func (t *Thread) CanHold(sp frame.Address) bool { return sp >= t.redLimit()+shadowZone }

// HasShadow reports whether there is room to enter Java with sp as the stack pointer.
func (t *Thread) HasShadow(sp frame.Address) bool { return t.HasRoom(sp - shadowZone) }

// HasRoom reports whether the stack may grow down to sp.
func (t *Thread) HasRoom(sp frame.Address) bool { return sp >= t.ZoneLimit || t.mayUseReserve(sp) }

// mayUseReserve keeps no state, so once the critical section is over the next call overflows as usual.
func (t *Thread) mayUseReserve(sp frame.Address) bool {
	const deepestSection = 200
	if t.ZoneLimit == t.redLimit() || sp < t.ZoneLimit-reserve {
		return false
	}
	depth := 0
	for a := range t.Activations() {
		if a.Method.Is(object.ReservedStack) {
			return true
		}
		depth++
		if depth == deepestSection {
			break
		}
	}
	return false
}

// OpenYellowZone makes room to handle an overflow. It reports false if the zone was open already.
func (t *Thread) OpenYellowZone() bool {
	closed := t.ZoneLimit != t.redLimit()
	t.ZoneLimit = t.redLimit()
	t.resetLimit()
	return closed
}

// RearmYellowZone closes an open yellow zone, if sp is clear of it by margin bytes.
func (t *Thread) RearmYellowZone(sp frame.Address, margin int) {
	if limit := t.redLimit() + yellowZone; t.ZoneLimit != limit && sp >= limit.Plus(margin) {
		t.ZoneLimit = limit
		t.resetLimit()
	}
}

// NestingLimit caps Nesting, because overflowing a Go stack is fatal. The yellow zone brings some room with it.
func (t *Thread) NestingLimit() int {
	const limit, yellow = 10_000, 50
	if t.ZoneLimit == t.redLimit() {
		return limit + yellow
	}
	return limit
}
