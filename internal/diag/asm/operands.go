package asm

// What operands mean. Metadata is reached as base + register + offset, where the instruction does not say what the
// register refers to. So the reader follows loads of typed fields, along one of the paths to each instruction.

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/disasm"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/diag/listing"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// layout is the Go type of a record in the range, or nil if it is unknown.
type layout = reflect.Type

var (
	classLayout  = reflect.TypeFor[object.Class]()
	methodLayout = reflect.TypeFor[object.Method]()
)

// fieldAt names the field at an offset in a record, and gives the record that it refers to, if it is known.
func fieldAt(t layout, offset uintptr) (path string, target layout) {
	switch {
	case t == reflect.TypeFor[arena.Ptr[object.Class]]():
		return "", classLayout
	case t == reflect.TypeFor[arena.Ptr[object.Method]]():
		return "", methodLayout
	case t == classLayout && offset >= object.VtableOffset:
		return ".vtable", methodLayout
	case t.Kind() == reflect.Array:
		path, target = fieldAt(t.Elem(), offset%t.Elem().Size())
		return fmt.Sprintf("[%d]%s", offset/t.Elem().Size(), path), target
	case t.Kind() != reflect.Struct || t.PkgPath() == "sync/atomic":
		return "", nil
	}
	for f := range t.Fields() {
		if offset-f.Offset < f.Type.Size() {
			path, target = fieldAt(f.Type, offset-f.Offset)
			if !f.Anonymous {
				path = "." + f.Name + path
			}
			return path, target
		}
	}
	return fmt.Sprintf("+%d", offset), nil
}

func field(t layout, name string, offset int32) (string, layout) {
	path, target := fieldAt(t, uintptr(offset))
	return name + path, target
}

// comment explains an instruction's operands, and notes what it leaves in its register.
func (r *reader) comment(in disasm.Instruction) string {
	var notes []string
	var loaded layout
	for _, operand := range in.Operands {
		note := ""
		switch operand := operand.(type) {
		case masm.Address:
			if in.OnlyComputesAddress() {
				loaded = r.holds[operand.Base]
			} else if note, loaded = r.address(operand); operand.Base == masm.PC && in.Operands[0] == masm.Method && r.blob == nil {
				loaded = methodLayout // a call's resolved method
			}
		case masm.Imm:
			if r.blob != nil {
				note, loaded = r.metadata(int64(operand), true)
			}
		case masm.Register:
			loaded = r.holds[operand]
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	if slot := r.pushedSlot(in); slot != "" {
		notes = append(notes, "frame's "+slot)
	}
	if written, ok := in.Written(); in.IsCall() {
		clear(r.holds)
	} else if ok && (in.IsMove() || in.OnlyComputesAddress()) {
		r.holds[written] = loaded
	} else if ok {
		r.holds[written] = nil
	}
	return strings.Join(notes, ", ")
}

// pushedSlot names the slot that an instruction fills, if it is one of the pushes that follow the setting of fp.
func (r *reader) pushedSlot(in disasm.Instruction) string {
	if r.building && in.IsPush() {
		r.sp -= object.SlotSize
		return frame.SlotName(r.kind, r.sp)
	}
	r.building, r.sp = in.IsMove() && in.Operands[0] == masm.FP && in.Operands[1] == masm.SP, 0
	return ""
}

func (r *reader) address(a masm.Address) (string, layout) {
	interpreting := r.kind == frame.Interpreted
	switch {
	case a.Base == masm.Thread && a.Scale != 0:
		return "lock stack", nil
	case a.Base == masm.Thread:
		return field(reflect.TypeFor[thread.Block](), "thread", a.Disp)
	case a.Base == masm.Goroutine:
		return "Go's request to yield", nil
	case a.Base == masm.Base:
		return r.inRange(a)
	case a.Base == masm.FP && a.Scale != 0:
		return "local variable", nil
	case a.Base == masm.FP && interpreting && a.Disp == frame.MethodOffset:
		return "frame's method", methodLayout
	case a.Base == masm.FP && frame.SlotName(r.kind, int(a.Disp)) != "":
		return "frame's " + frame.SlotName(r.kind, int(a.Disp)), nil
	case a.Base == masm.Table && a.Scale == 8 && interpreting:
		return "dispatch, in state " + interp.StateOfTable(int(a.Disp)), nil
	case a.Base == masm.PC && a.Scale == 0 && interpreting:
		return fmt.Sprintf("threaded code, word %d", a.Disp/4), nil
	default:
		return "", nil
	}
}

func (r *reader) inRange(a masm.Address) (string, layout) {
	switch {
	case a.Scale == 0:
		return r.metadata(int64(a.Disp), false)
	case a.Scale == 1<<object.RefShift && a.Disp == object.ClassOffset:
		return "object's class", classLayout
	case a.Scale == 1<<object.RefShift && a.Disp == object.MarkOffset:
		return "object", nil
	case a.Scale == 1<<object.RefShift && a.Disp == object.LengthOffset:
		return "array's length, or object's first field", nil
	case a.Scale == 1<<object.RefShift:
		return fmt.Sprintf("object's field at %d", a.Disp), nil
	case a.Disp == arena.CardsStart:
		return "card table", nil
	case a.Disp == arena.SummaryStart:
		return "summary of the card table", nil
	}
	record := r.holds[a.Index]
	if record == nil {
		return "", nil
	}
	return field(record, strings.ToLower(record.Name()), a.Disp)
}

// metadata names a fixed offset in the range. A constant that an instruction only carries must be a record's start.
func (r *reader) metadata(offset int64, carried bool) (string, layout) {
	within := func(start, size uintptr) bool {
		return uintptr(offset) == start || !carried && uintptr(offset)-start < size
	}
	name := func(t layout, name string, start uintptr) (string, layout) {
		if carried {
			return name, t
		}
		return field(t, name+": "+strings.ToLower(t.Name()), int32(uintptr(offset)-start))
	}
	if offset < arena.MetadataStart || offset >= arena.CardsStart {
		return "", nil
	}
	if blob := r.blob; blob != nil && !carried && blob.Objects.Len > 0 && within(uintptr(blob.Objects.Start), uintptr(blob.Objects.Len)*object.RefSize) {
		return "constant " + DescribeObject(arena.Ptr[object.Ref](offset).In(r.Base).In(r.Base)), nil
	}
	for l := object.GlobalsOf(r.Base).BootLoader.Get(); l != nil; l = l.Next.Get() {
		for c := l.FirstClass.Get(); c != nil; c = c.Next.Get() {
			for array := c; array != nil; array = array.ArrayClass.Get() {
				if start := uintptr(arena.PtrTo(array)); within(start, classLayout.Size()) {
					return name(classLayout, listing.Printable(array.SourceName()), start)
				}
			}
			if i := (uintptr(offset) - uintptr(c.Methods.Start)) / methodLayout.Size(); i < uintptr(c.Methods.Len) {
				if m := &c.Methods.Get()[i]; within(uintptr(arena.PtrTo(m)), methodLayout.Size()) {
					return name(methodLayout, MethodName(m), uintptr(arena.PtrTo(m)))
				}
			}
		}
	}
	return "", nil
}

// DescribeObject says in a few words what an object is, without running Java code.
func DescribeObject(o object.Object) string {
	const longest = 40
	if o.IsNull() {
		return "null"
	}
	c := o.Class()
	name := listing.Printable(c.SourceName())
	switch known := object.GlobalsOf(arena.BaseOf(c)); {
	case c.IsArray():
		return strings.Replace(name, "[]", fmt.Sprintf("[%d]", o.Length()), 1)
	case c.Shape == object.MirrorShape:
		return listing.Printable(o.Mirrored().SourceName()) + ".class"
	case c == known.Classes.String.Get() && !o.Object(known.Offsets.StringValue).IsNull(): // it is null until the constructor has run
		if text := []rune(o.Text()); len(text) > longest {
			return fmt.Sprintf("%q...", string(text[:longest]))
		}
		return fmt.Sprintf("%q", o.Text())
	default:
		return name
	}
}
