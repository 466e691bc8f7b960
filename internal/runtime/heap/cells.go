package heap

import (
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// NewLoader allocates a Loader that is pinned once. The first is the boot loader.
func (h *Heap) NewLoader() *object.Loader {
	var space arena.Space
	l := arena.Make[object.Loader](h.arena, &space)
	l.Space, l.Host, l.Pins = space, arena.PtrTo(l), 1
	l.Marked = true // for a cycle that is under way
	h.mu.Lock()
	defer h.mu.Unlock()
	link := &h.globals.BootLoader
	if boot := link.Get(); boot != nil {
		link = &boot.Next
	}
	l.Next, *link = *link, arena.PtrTo(l)
	return l
}

// NewCell makes a cell that holds o for as long as l lives.
func (h *Heap) NewCell(l *object.Loader, o object.Object) object.Cell {
	h.mu.Lock()
	defer h.mu.Unlock()
	block := l.Cells.Get()
	if block == nil || int(block.Used) == len(block.Slots) {
		block = arena.Make[object.CellBlock](h.arena, &l.Space)
		block.Next, l.Cells = l.Cells, arena.PtrTo(block)
	}
	slot := &block.Slots[block.Used]
	block.Used++
	h.fill(slot, o)
	return object.Cell(arena.PtrTo(slot))
}

// FillCell gives an object to a cell.
func (h *Heap) FillCell(c object.Cell, o object.Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fill(arena.Ptr[object.Ref](c).In(h.base), o)
}

func (h *Heap) fill(slot *object.Ref, o object.Object) {
	isListed := slot.IsYoung()
	*slot = o.Ref()
	if slot.IsYoung() && !isListed {
		h.youngCells = append(h.youngCells, slot)
	}
}
