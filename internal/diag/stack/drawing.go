// Package stack draws a thread's stack, slot by slot.
//
// The frames come from frame.Walk, the slots' addresses from package frame, the live references from the collector's
// own maps, and the Go side from Go's runtime. A slot that none of them explains is drawn as such, so a drawing has
// no silent gap.
package stack

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// RowKind is what a row stands for.
type RowKind string

// The kinds of row.
const (
	Heading RowKind = "heading" // of a frame, or of Go's part
	Slot    RowKind = "slot"
	Remark  RowKind = "remark" // a Go function, a method that is inlined, or a value that is in no slot
)

// Row is a line of a drawing. A heading has only a Name.
type Row struct {
	Kind RowKind
	// Offset is a slot's address from the thread's block, at which the stack starts. Pointers are shown likewise.
	Offset int
	// Place is the address from the frame's fp.
	Place, Name, Value, Note string
	// Changed says that the slot is new, or holds something else, since the drawing before.
	Changed bool

	bits uint64
}

// Drawing is a stack from its oldest frame down to its newest.
type Drawing struct {
	Rows []Row
	// Innermost is the part of Rows that is the newest Java frame.
	Innermost []Row
}

// MarkChanges marks the slots that differ from an earlier drawing's.
func (d Drawing) MarkChanges(earlier Drawing) {
	bits := map[int]uint64{}
	for _, r := range earlier.Rows {
		if r.Kind == Slot {
			bits[r.Offset] = r.bits
		}
	}
	for i, r := range d.Rows {
		old, existed := bits[r.Offset]
		d.Rows[i].Changed = r.Kind == Slot && (!existed || old != r.bits)
	}
}

// Text lays rows out in columns, with a star before those that changed.
func Text(rows []Row) string {
	const width = 100
	var text strings.Builder
	for _, r := range rows {
		line, star, offset := "", "", ""
		if r.Changed {
			star = "*"
		}
		if r.Kind == Slot {
			offset = fmt.Sprint(r.Offset)
		}
		if r.Kind == Heading {
			line = "--- " + r.Name + " " + strings.Repeat("-", max(width-5-utf8.RuneCountInString(r.Name), 0))
		} else {
			line = fmt.Sprintf("%-1s%6s  %-7s %-19s %-29s %s", star, offset, r.Place, r.Name, r.Value, r.Note)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}
