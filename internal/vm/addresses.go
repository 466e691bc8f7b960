package vm

// An address that Java sees is an offset in the range plus a bias (rule R3). The bias is chosen here, once, and then lies
// in the heap's long fields and in generated code, so every VM from a snapshot has that snapshot's.
//
//	bias zero             the usual VM of the library
//	bias the range's base the addresses are real, and so can be handed to C as numbers
//	any other             a snapshot with real addresses, mapped elsewhere: it runs as ever, but cannot call C
//
// A VM that wants real addresses lies at one of a few fixed places, so that the next process can take the same one.

import (
	"cmp"
	"slices"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// fixedPlaces lie where neither the kernel, Go's heap nor the race detector maps anything by itself.
func fixedPlaces() (places []uint64) {
	const first, step, count = 0x6800 << 32, 64 << 30, 4
	for i := range uint64(count) {
		places = append(places, first+i*step)
	}
	return places
}

// IsLastingBias reports whether a later process may well choose the same bias, so that a boot snapshot is worth keeping.
func IsLastingBias(bias offheap.Address) bool {
	return bias == 0 || slices.Contains(fixedPlaces(), uint64(bias))
}

// reserveRange makes the arena, and describes its off-heap memory.
func (vm *VM) reserveRange(c Config) (_ offheap.Region, err error) {
	var places []uint64
	bias, isFree := c.Bias, c.Bias == 0
	if c.Snapshot != nil {
		bias, isFree = c.Snapshot.state.Bias, false
	}
	switch wantsReal := c.RealAddresses || c.whyNoC() == ""; {
	case wantsReal && isFree:
		places = fixedPlaces()
	case wantsReal && bias != 0:
		places = []uint64{uint64(bias)}
	}
	if vm.arena, err = arena.New(c.Options.MaxHeap, places...); err != nil {
		return offheap.Region{}, err
	}
	if isFree && places != nil {
		bias = offheap.Address(uintptr(vm.arena.Start))
	}
	return offheap.Region{Base: vm.arena.Start, Bias: bias, Start: bias + arena.OffHeapStart, End: bias + offheap.Address(vm.arena.Size)}, nil
}

// whyNoC tells why the VM is not to call C, and what to do about it. It is empty if the VM may.
func (c Config) whyNoC() string {
	switch rights := cmp.Or(c.Sandbox, c.Options.Sandbox); {
	case rights != nil && !rights.Native:
		return "the sandbox allows no native code"
	case !cabi.Supported:
		return "Bromo cannot call native code on this platform"
	case c.Options.NoNativeCode:
		return "native code is turned off by -XX:-UseNativeCode"
	case c.C == nil && c.RealAddresses:
		return "a warm-up loads no native code, since a snapshot cannot hold it"
	case c.C == nil && c.Host.OwnsProcess:
		return "this static executable loads no native code: use the bromo command as it is built by default, or bromoctl pack --native"
	case c.C == nil:
		return "this VM loads no native code: import github.com/bromovm/bromo/native, and set Config.Native to native.Code()"
	default:
		return ""
	}
}

// admitC gives the VM its way to call C, or else the reason why it has none.
func (vm *VM) admitC(c Config) {
	s, memory := vm.Settings, vm.Host.Memory
	s.OwnsProcess = c.Host.OwnsProcess
	switch s.WhyNoC = c.whyNoC(); {
	case s.WhyNoC != "":
	case memory.Bias == 0:
		s.WhyNoC = "the VM's snapshot was taken by a VM that could not call native code"
	case !memory.HasRealAddresses():
		s.WhyNoC = "only one VM at a time can call native code when they start from one snapshot, and not while another VM has its addresses"
	default:
		s.C = c.C
		vm.Host.Descriptors.Mirror()
	}
}
