// Package offheap is the part of a VM's address range that holds what Unsafe allocates, and mapped files.
package offheap

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/vmem"
)

// Address is what Java sees as an address: an offset from the base of the VM's range, plus the Region's Bias.
type Address int64

// Region is a page-aligned part of a VM's range. Its owner reserves it without access rights, and unmaps it after Close.
type Region struct {
	Base       unsafe.Pointer
	Bias       Address
	Start, End Address
}

// HasRealAddresses reports whether an Address is the same number for Java as for the rest of the process.
func (r Region) HasRealAddresses() bool { return r.Bias == Address(uintptr(r.Base)) }

// Memory manages a Region. Its methods may be called from any goroutine.
type Memory struct {
	Region
	guard policy.Guard

	mu      sync.Mutex
	state   *heapState
	inside  []Mapping // highest first
	outside []Mapping
}

// Mapping is a part of a file in memory.
type Mapping struct {
	Start Address
	Size  int64 // whole pages

	Path              string
	Offset            int64
	Writable, Private bool
}

// New takes a fresh Region, or a copy of one that was in use.
func New(r Region, guard policy.Guard) (*Memory, error) {
	if r.Base == nil || r.Start < 0 || r.End-r.Start < commitStep {
		return nil, errors.New("the region is missing or too small")
	}
	m := &Memory{Region: r, guard: guard}
	if err := m.commit(r.Start, commitStep); err != nil {
		return nil, err
	}
	m.state = (*heapState)(m.pointer(r.Start))
	if m.state.top == 0 {
		m.state.top = r.Start + Address(roundUp(int64(unsafe.Sizeof(heapState{})), alignment))
		m.state.committed = r.Start + commitStep
	}
	return m, nil
}

func (m *Memory) pages(a Address, n int64) vmem.Mapping {
	return vmem.Mapping{Start: m.pointer(a), Size: uint64(n)}
}

func (m *Memory) commit(a Address, n int64) error {
	if err := m.guard.Charge(policy.OffHeap, n); err != nil || n == 0 {
		return err
	}
	return m.pages(a, n).Commit()
}

// UsedEnd is where the allocations end.
func (m *Memory) UsedEnd() Address { return m.state.top + Address(headerSize) }

// Resume goes on with a Region that has been given a snapshot's content since New.
func (m *Memory) Resume() error {
	return m.commit(m.Start+commitStep, int64(m.state.committed-m.Start)-commitStep)
}

// CString returns a copy of the NUL-terminated text at an address.
func (m *Memory) CString(a Address) string {
	n := Address(0)
	for *(*byte)(m.pointer(a + n)) != 0 {
		n++
	}
	return string(m.bytes(a, int64(n)))
}

func (m *Memory) lowestMapping() Address {
	if len(m.inside) == 0 {
		return m.End
	}
	return m.inside[len(m.inside)-1].Start
}
