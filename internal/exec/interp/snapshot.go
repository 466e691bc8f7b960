package interp

import (
	"encoding/binary"

	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Saved locates an interpreter's code in a snapshot.
type Saved struct {
	Thresholds  Thresholds
	Entries     entries
	Resumptions Resumptions
	Handler     arena.Code
	Dispatch    [states][]byte // 32 bits for each operation, which as numbers would take long to decode
}

// Save describes the interpreter.
func (in *Interpreter) Save() Saved {
	s := Saved{Thresholds: in.translator.thresholds, Entries: in.entries, Resumptions: in.Resumptions, Handler: in.Handler}
	for state := range s.Dispatch {
		for _, address := range in.dispatch[state][:len(in.templates)] {
			s.Dispatch[state] = binary.LittleEndian.AppendUint32(s.Dispatch[state], uint32(address))
		}
	}
	return s
}

// Restore takes over the interpreter in a range that comes from a snapshot.
func Restore(a *arena.Arena, s *Saved) *Interpreter {
	in := newInterpreter(a, s.Thresholds)
	in.entries, in.Resumptions, in.Handler = s.Entries, s.Resumptions, s.Handler
	for state, row := range s.Dispatch {
		for op := range in.templates {
			in.dispatch[state][op] = arena.Code(binary.LittleEndian.Uint32(row[4*op:])).Address(a.Base())
		}
	}
	return in
}
