package stubs

import (
	"cmp"
	"fmt"
	"iter"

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

// Extents yields each symbol, in order, with the end of its code.
func (s *Stubs) Extents(base arena.Base) iter.Seq2[Symbol, arena.Code] {
	return func(yield func(Symbol, arena.Code) bool) {
		for i, symbol := range s.Symbols {
			end := object.GlobalsOf(base).FirstCompiled
			if i+1 < len(s.Symbols) {
				end = s.Symbols[i+1].At
			}
			if !yield(symbol, end) {
				return
			}
		}
	}
}
