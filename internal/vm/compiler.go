package vm

import (
	"github.com/bromovm/bromo/internal/heap"
	"github.com/bromovm/bromo/internal/object"
)

func (v collectorView) VisitWeakRoots(heap.Visitor, bool) {}

func (v collectorView) Sweep(func(object.Ref) bool) {}
