package vm

// What a run has used of each class. It is only a hint, from which anticipation.go makes an application's snapshot.

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Usage is that of the classes whose code has run, by name.
type Usage map[string]classUsage

type classUsage struct {
	Class            arena.Ptr[object.Class] // as the profiles name it
	Called, Resolved bitSet                  // of methods, and of constants
	Profiles         []methodProfile
}

type methodProfile struct {
	Index       int
	Calls       uint32
	WasCompiled bool
	Threaded    []byte // copied whole, since a program waits to exit meanwhile
}

type bitSet []byte

func (s *bitSet) add(bit int) {
	for len(*s) <= bit/8 {
		*s = append(*s, 0)
	}
	(*s)[bit/8] |= 1 << (bit % 8)
}

func (s bitSet) has(bit int) bool { return bit/8 < len(s) && s[bit/8]>>(bit%8)&1 != 0 }

// Usage describes the classes of the VM's snapshot, and some more that are never unloaded. They may be in use.
func (vm *VM) Usage(more []*object.Class) Usage {
	all := slices.Concat(vm.Loaders.BootClasses(), more)
	for _, c := range vm.restored.Anticipated.Classes {
		all = append(all, c.In(vm.arena.Base()))
	}
	usage := make(Usage, len(all))
	for _, c := range all {
		if _, isKnown := usage[c.Name()]; !isKnown {
			if u := usageOf(c); u.Called != nil {
				usage[c.Name()] = u
			}
		}
	}
	return usage
}

func usageOf(c *object.Class) classUsage {
	const fewestCalls = 8 // of a method that is likely to be inlined
	u, methods := classUsage{Class: arena.PtrTo(c)}, c.Methods.Get()
	for i := range methods {
		m := &methods[i]
		if m.LoadEntry() == object.GlobalsOf(arena.BaseOf(c)).UnpreparedEntry {
			continue
		}
		u.Called.add(i)
		p := methodProfile{Index: i, Calls: atomic.LoadUint32(&m.Calls), WasCompiled: m.IsCompiled()}
		if p.Calls >= fewestCalls || p.WasCompiled {
			p.Threaded = arena.BaseOf(c).Bytes(uint64(m.Threaded.Start), uint64(m.Threaded.Len)*wordSize)
			u.Profiles = append(u.Profiles, p)
		}
	}
	resolved := c.Version().Resolved.Get()
	for i := 0; u.Called != nil && i < len(resolved); i++ {
		if atomic.LoadUint32(&resolved[i]) != 0 {
			u.Resolved.add(i)
		}
	}
	return u
}

const wordSize = 4 // of threaded code

func (p *methodProfile) words() []uint32 {
	words := make([]uint32, len(p.Threaded)/wordSize)
	_, _ = binary.Decode(p.Threaded, binary.NativeEndian, words) // they fit
	return words
}
