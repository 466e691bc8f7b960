// Package asm prints generated code with names for its targets and offsets.
//
// It reads the code back from the range, and needs no record of how that was generated. An operand's meaning follows
// from its registers' roles and from the Go types that describe the layouts (operands.go).
package asm

import (
	"fmt"
	"maps"
	"sort"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/disasm"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/diag/listing"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Code is a VM's generated code.
type Code struct {
	Base        arena.Base
	Stubs       *stubs.Stubs
	Interpreter *interp.Interpreter
}

// Line is an instruction.
type Line struct{ Label, Text, Comment string }

// Listing is a named piece of code.
type Listing struct {
	Name  string
	Lines []Line
}

func (l Listing) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s:\n", l.Name)
	for _, line := range l.Lines {
		if line.Comment == "" {
			fmt.Fprintf(&text, "%-7s %s\n", line.Label, line.Text)
		} else {
			fmt.Fprintf(&text, "%-7s %-42s ; %s\n", line.Label, line.Text, line.Comment)
		}
	}
	return text.String()
}

// Legend names the registers that have a role: in all code, or in the interpreter and the stubs too.
func Legend(interpreter bool) string {
	role := func(r masm.Register, name string) string { return disasm.GeneralName(r) + " " + name }
	roles := []string{role(masm.Thread, "thread"), role(masm.Base, "base of the range"), role(masm.Goroutine, "goroutine")}
	if interpreter {
		roles = append(roles, role(masm.Tos, "top of stack"), role(masm.PC, "pc"), role(masm.Table, "dispatch tables"), role(masm.Method, "callee"))
	}
	return strings.Join(roles, ", ")
}

// SymbolAt finds the stub or template that holds an offset, which must lie before all compiled methods.
func (c Code) SymbolAt(at arena.Code) stubs.Symbol {
	symbols := c.Stubs.Symbols.All()
	return symbols[max(sort.Search(len(symbols), func(i int) bool { return symbols[i].At > at })-1, 0)]
}

// Named lists the stubs or templates of a name.
func (c Code) Named(name string) (listings []Listing) {
	for symbol, end := range c.Stubs.Extents(c.Base) {
		if symbol.Name != name {
			continue
		}
		r := reader{Code: c, kind: frame.Interpreted, start: symbol.At, end: end}
		switch symbol.At {
		case c.Stubs.CallStub:
			r.kind = frame.Entry
		case c.Stubs.Adapter:
			r.kind = frame.Adapter
		}
		listings = append(listings, r.list(name))
	}
	return listings
}

// Blob lists a compiled method. The caller must be a running thread, so that the code's objects stay in place.
func (c Code) Blob(blob *compiled.Blob) Listing {
	r := reader{Code: c, kind: frame.Compiled, blob: blob, start: blob.Start, end: blob.Start + arena.Code(blob.Size)}
	return r.list(listing.Printable(jit.BlobName(blob)))
}

// reader goes through one piece of code.
type reader struct {
	Code
	kind       frame.Kind // of the frame that fp points at
	blob       *compiled.Blob
	start, end arena.Code
	labels     map[uint32]string
	holds      map[masm.Register]layout
	// While a frame is being built by pushes, sp is at a known distance from fp.
	building bool
	sp       int
}

func (r *reader) list(name string) Listing {
	code := disasm.Decode(r.Base.Bytes(uint64(r.start), uint64(r.end-r.start)), uint32(r.start))
	for r.blob == nil && len(code) > 1 && code[len(code)-1].IsPadding() {
		code = code[:len(code)-1]
	}
	r.findLabels(code)
	l, atBranches := Listing{Name: name}, map[uint32]map[masm.Register]layout{}
	if r.blob == nil {
		atBranches[uint32(r.start)] = map[masm.Register]layout{masm.Method: methodLayout}
	}
	for i, in := range code {
		line := Line{Text: in.Text(r.nameOf)}
		if label := r.labels[in.Offset]; label != "" {
			line.Label = label + ":"
		}
		if i == 0 || !code[i-1].FallsThrough() {
			r.holds = map[masm.Register]layout{}
			maps.Copy(r.holds, atBranches[in.Offset])
		}
		atBranches[in.Target] = maps.Clone(r.holds)
		switch {
		case r.blob != nil && in.IsSiteMark() && i > 0 && code[i-1].IsCall() && r.site(in) != nil:
			line.Comment = describeSite(r.site(in))
		case !in.PreparesCall() && r.takesRequest(code[i+1:]):
			line.Comment = requested(in)
		default:
			line.Comment = r.comment(in)
		}
		l.Lines = append(l.Lines, line)
	}
	return l
}

func (r *reader) findLabels(code []disasm.Instruction) {
	targets := map[uint32]bool{}
	for _, in := range code {
		targets[in.Target] = true
	}
	r.labels = map[uint32]string{}
	count := 0
	for _, in := range code {
		if state := r.Interpreter.StateAt(arena.Code(in.Offset)); state != "" {
			r.labels[in.Offset] = state
		} else if targets[in.Offset] {
			count++
			r.labels[in.Offset] = fmt.Sprintf("L%d", count)
		}
	}
	if r.blob != nil && r.blob.Entry != r.blob.Start {
		r.labels[uint32(r.blob.Entry)] = "entry"
	}
}

func (r *reader) nameOf(offset uint32) string {
	at := arena.Code(offset)
	if r.labels[offset] != "" || at < r.Stubs.CallStub || at >= object.GlobalsOf(r.Base).FirstCompiled {
		return r.labels[offset]
	}
	symbol := r.SymbolAt(at)
	if symbol.At != at {
		return fmt.Sprintf("<%s>+%d", symbol.Name, at-symbol.At)
	}
	return "<" + symbol.Name + ">"
}

func (r *reader) takesRequest(code []disasm.Instruction) bool {
	for len(code) > 0 && code[0].PreparesCall() {
		code = code[1:]
	}
	if len(code) == 0 {
		return false
	}
	at := arena.Code(code[0].Target)
	return at == r.Stubs.CallVM || at == r.Stubs.CallVMLeaf || at == r.Stubs.SaveAndCallVM
}

func requested(in disasm.Instruction) string {
	for _, operand := range in.Operands {
		if n, ok := operand.(masm.Imm); ok {
			return "routine " + stubs.RoutineName(masm.Routine(max(n, -n)))
		}
	}
	return ""
}

// site is what the mark after a call leads to, or nil if that only aligns a loop.
func (r *reader) site(mark disasm.Instruction) *compiled.Site {
	return arena.Ptr[compiled.Site](masm.WordAfterCall(r.Base.At(uint64(mark.Offset)))).In(r.Base)
}

func describeSite(site *compiled.Site) string {
	var places []string
	for scope := range site.State {
		places = append(places, fmt.Sprintf("%s:%d", MethodName(scope.Method.Get()), scope.BCI))
	}
	reason := map[compiled.Reason]string{compiled.RareCase: "a rare case", compiled.Unexpected: "what the profile has not seen",
		compiled.Hoisted: "a check before a loop", compiled.OutOfRange: "the range of a loop's index", compiled.LongLoop: "a long loop",
		compiled.Neighbours: "neighbouring indexes", compiled.Breakpoint: "a breakpoint"}[site.Reason]
	if reason != "" {
		reason = ", for " + reason
	}
	return "at " + strings.Join(places, " in ") + reason
}

// MethodName is a method's name after its class's, fit to print.
func MethodName(m *object.Method) string {
	return listing.Printable(m.Class().String() + "." + m.Name())
}
