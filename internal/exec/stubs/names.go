package stubs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

var routineNames = [...]string{
	Poll: "poll", Unwind: "unwind", Prepare: "prepare", CallNative: "native", FinishNative: "finishnative", Resolve: "resolve", SelectMethod: "selectmethod",
	Subroutine: "ret", Step: "step", Thaw: "thaw", HotMethod: "hotmethod", HotLoop: "hotloop", Deoptimize: "deoptimize",
	NewInstance: "new", NewArray: "newarray", NewMultiArray: "multianewarray", NewMultiArrayOf: "multianewarray",
	RegisterFinalizer: "registerfinalizer", Observe: "observe", MonitorEnter: "monitorenter", MonitorExit: "monitorexit",
	WakeContender: "wakecontender", ReleaseFrame: "releaseframe",
	ThrowNullPointer: "thrownullpointer", ThrowIndex: "throwindex", ThrowArrayStore: "throwarraystore",
	ThrowClassCast: "throwclasscast", ThrowDivideByZero: "throwdividebyzero", ThrowAbstractMethod: "throwabstractmethod",
	SelectInherited: "selectinherited", CheckStack: "checkstack", ThrowWrongReceiver: "throwwrongreceiver", ThrowFault: "throwfault",
	FloatRemainder: "frem", DoubleRemainder: "drem", NanoTime: "nanotime", WallTime: "walltime",
	Exp: "exp", Log: "log", Pow: "pow",
}

// Routines yields every routine.
func Routines(yield func(masm.Routine) bool) {
	for r, name := range routineNames {
		if name != "" && !yield(masm.Routine(r)) {
			return
		}
	}
}

// RoutineName is what tools and profiles call a routine: where it serves one bytecode, that bytecode's name.
func RoutineName(r masm.Routine) string {
	name := ""
	if uint(r) < uint(len(routineNames)) {
		name = routineNames[r]
	}
	return cmp.Or(name, fmt.Sprintf("routine%d", r))
}

// Symbol names the code from an offset up to the next symbol.
type Symbol struct {
	Name string
	At   arena.Code
}

// SymbolTable is symbols in order, each as its offset, its name and a zero. Only tools read it, so a VM that starts from
// a snapshot should not have thousands of strings to decode.
type SymbolTable []byte

// Add appends a symbol.
func (t *SymbolTable) Add(s Symbol) {
	*t = append(append(binary.LittleEndian.AppendUint32(*t, uint32(s.At)), s.Name...), 0)
}

// All decodes the table.
func (t SymbolTable) All() (symbols []Symbol) {
	for len(t) > 0 {
		name, rest, _ := bytes.Cut(t[4:], []byte{0})
		symbols, t = append(symbols, Symbol{string(name), arena.Code(binary.LittleEndian.Uint32(t))}), rest
	}
	return symbols
}

// Names gives a disassembler the name of the code that starts at an offset, or an empty one.
func (s *Stubs) Names() func(offset uint32) string {
	names := map[uint32]string{}
	for _, symbol := range slices.Backward(s.Symbols.All()) {
		names[uint32(symbol.At)] = symbol.Name
	}
	return func(offset uint32) string { return names[offset] }
}

// Extents yields each symbol, in order, with the end of its code.
func (s *Stubs) Extents(base arena.Base) iter.Seq2[Symbol, arena.Code] {
	return func(yield func(Symbol, arena.Code) bool) {
		symbols := s.Symbols.All()
		for i, symbol := range symbols {
			end := object.GlobalsOf(base).FirstCompiled
			if i+1 < len(symbols) {
				end = symbols[i+1].At
			}
			if !yield(symbol, end) {
				return
			}
		}
	}
}
