package interp

import (
	"sync"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/elementary"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// ElementaryOf tells which of package elementary's functions a method is.
func ElementaryOf(m *object.Method) elementary.Function {
	if !m.Class().DefiningLoader().IsBoot() {
		return elementary.None
	}
	return elementary.Named(m.Class().Name(), m.Name())
}

var elementaryTables = sync.OnceValue(func() *elementary.Tables {
	tables := new(elementary.Tables)
	tables.Fill()
	return tables
})

// fillElementaryTables needs in.mu.
func (in *Interpreter) fillElementaryTables() {
	if globals := object.GlobalsOf(in.arena.Base()); globals.ElementaryTables.Load() == 0 {
		tables := (*elementary.Tables)(in.arena.Allocate(&globals.BootLoader.Get().Space, uint64(unsafe.Sizeof(elementary.Tables{}))))
		*tables = *elementaryTables()
		globals.ElementaryTables.Store(uint32(arena.PtrTo(tables)))
	}
}

func (g *generator) elementaryEntry(f elementary.Function, bytecode Label) arena.Code {
	at := g.Start("entry: " + f.String())
	g.Move(S64, T0, argument(2*(f.Arity()-1)))
	g.Move(S64, T1, argument(0))
	g.Push(Method)
	g.CallVMLeaf(stubs.Exp+Routine(f-elementary.Exp), T0, T1)
	g.Pop(Method)
	g.OrderFloats(S64, T0, FloatTos, FloatTos, 1)
	g.Branch(NotEqual, S32, T0, Imm(0), bytecode)
	g.Return()
	return at
}
