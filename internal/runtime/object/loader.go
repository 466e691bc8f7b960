package object

import (
	"iter"

	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Cell is a slot among the metadata that refers to the heap. It keeps its object alive while its Loader lives.
type Cell arena.Ptr[Ref]

// In returns a handle of the cell; that of the zero Cell is null.
func (c Cell) In(b arena.Base) Handle { return Handle{b, (*Ref)(b.At(uint64(c)))} }

// Loader owns the metadata of one class loader, which the collector frees when nothing refers to the loader or to
// its classes. A hidden class that may be unloaded alone has a Loader of its own, whose Host is the real one.
type Loader struct {
	Space      arena.Space
	Next       arena.Ptr[Loader]
	Host       arena.Ptr[Loader] // itself, unless it only holds a hidden class
	ObjectCell Cell              // the ClassLoader, or null for the boot loader
	Cells      arena.Ptr[CellBlock]
	FirstClass arena.Ptr[Class]
	Pins       int32 // while positive, the loader lives whether or not anything refers to it
	Marked     bool  // the collector's

	Classes     arena.Table[arena.Ptr[Class]] // those that it defined or initiated
	Dormant     arena.Table[arena.Ptr[Class]] // those that a snapshot holds ready for it: see package loader
	Packages    arena.Table[arena.Ptr[Package]]
	Constraints arena.Table[Constraint]
	Unnamed     arena.Ptr[Module]
}

// Constraint is a loading constraint on one name; package loader owns the encoding.
type Constraint uint32

// CellBlock is a run of a Loader's cells.
type CellBlock struct {
	Next  arena.Ptr[CellBlock]
	Used  uint32
	Slots [30]Ref
}

// Object is the java.lang.ClassLoader, which is null for the boot loader.
func (l *Loader) Object() Handle { return l.ObjectCell.In(arena.BaseOf(l)) }

// IsBoot reports whether l is the boot loader.
func (l *Loader) IsBoot() bool { return l == GlobalsOf(arena.BaseOf(l)).BootLoader.Get() }

// AllCells yields the slot of each cell.
func (l *Loader) AllCells() iter.Seq[*Ref] {
	return func(yield func(*Ref) bool) {
		for block := l.Cells.Get(); block != nil; block = block.Next.Get() {
			for i := range block.Used {
				if !yield(&block.Slots[i]) {
					return
				}
			}
		}
	}
}

// Module is a run-time module.
type Module struct {
	Serial     uint32 // unique in the VM, and never reused
	Name       arena.Text
	Version    arena.Text
	ObjectCell Cell
	Loader     arena.Ptr[Loader]
	Reads      arena.Ptr[ModuleList]
	Open       bool
	// ReadsUnnamed is true if the module reads every unnamed module.
	ReadsUnnamed bool
}

// IsNamed reports whether m is a named module.
func (m *Module) IsNamed() bool { return m.Name.String() != "" }

// Object is the java.lang.Module.
func (m *Module) Object() Handle { return m.ObjectCell.In(arena.BaseOf(m)) }

// String is the module as HotSpot's messages name it.
func (m *Module) String() string {
	if m.IsNamed() {
		return "module " + m.Name.String()
	}
	return "unnamed module"
}

// Package is a package of a named module.
type Package struct {
	Module            arena.Ptr[Module]
	ExportedTo        arena.Ptr[ModuleList]
	Exported          bool
	ExportedToUnnamed bool
}

// ModuleList is a set of modules. It holds serial numbers, so that it outlives the unloading of its members.
type ModuleList struct {
	Serial uint32
	Next   arena.Ptr[ModuleList]
}

// Has reports whether the list, which may be nil, holds m.
func (l *ModuleList) Has(m *Module) bool {
	for l != nil && l.Serial != m.Serial {
		l = l.Next.Get()
	}
	return l != nil
}
