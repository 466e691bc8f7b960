package stack

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/bromovm/bromo/internal/diag/asm"
	"github.com/bromovm/bromo/internal/diag/listing"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// maxFrames is how many of a stack's newest frames are drawn.
const maxFrames = 200

// Artist draws stacks. It remembers what it has found out about methods, so it must not outlive a VM.
type Artist struct {
	Code       asm.Code
	inferences map[methodKey]*inference
}

// methodKey tells a method from one that was unloaded from the same place.
type methodKey struct {
	method *object.Method
	class  uint32
}

func (a *Artist) kindsAt(m *object.Method, bci int) kinds {
	key := methodKey{m, m.Class().Serial}
	if a.inferences == nil {
		a.inferences = map[methodKey]*inference{}
	}
	if a.inferences[key] == nil {
		a.inferences[key] = infer(m)
	}
	return a.inferences[key].before(bci)
}

// canvas is a drawing in the making, from high addresses to low.
type canvas struct {
	*Artist
	t      *thread.Thread
	rows   []Row
	lowest frame.Address // of the slots drawn so far
	// The frame that is being drawn, the one that called it, and where the collector finds its references.
	f, caller frame.Frame
	live      liveSlots
}

// Draw draws the stack of the calling thread, which must be in a runtime routine.
func (a *Artist) Draw(t *thread.Thread) Drawing {
	c := canvas{Artist: a, t: t, lowest: frame.AddressOf(t.Block)}
	frames, runs := slices.Collect(frame.Walk(t.Range(), t.Anchor)), goRuns(t.Nesting)
	var maps frame.Maps
	var innermost int
	for i, f := range slices.Backward(frames) {
		c.caller, c.f, c.live, innermost = c.f, f, liveSlots{}, len(c.rows)
		var run []string
		if f.IsEntry() {
			run, runs = runs[0], runs[1:]
		}
		if i >= maxFrames {
			c.rows, c.lowest = []Row{{Kind: Heading, Name: fmt.Sprintf("%d older frames", len(frames)-maxFrames)}}, 0
			continue
		}
		maps.VisitFrame(f, c.live)
		switch f.Kind() {
		case frame.Entry:
			c.goSide(run)
			c.entry()
		case frame.Interpreted:
			c.interpreted()
		case frame.Compiled:
			c.compiled()
		case frame.Adapter:
			c.heading("adapter frame, from compiled code to the interpreter")
			c.linkage()
		}
		if i == 0 {
			end := len(c.rows)
			c.anchor("the thread's anchor")
			c.goSide(runs[0])
			return Drawing{c.rows, c.rows[innermost:end]}
		}
		if frames[i-1].IsEntry() {
			c.anchor("the next wrapper's saved anchor")
			c.remark(fmt.Sprintf("(%d slots)", frame.Registers), "", "where compiled code saves registers")
			c.lowest -= frame.SaveAreaSize
		}
	}
	return Drawing{}
}

// liveSlots is a heap.Visitor that notes where the references are.
type liveSlots map[frame.Address]bool

func (l liveSlots) Slot(slot *object.Ref) { l[frame.AddressOf(slot)] = true }
func (liveSlots) Class(*object.Class)     {}
func (liveSlots) Keep([]object.Ref)       {}

func (c *canvas) heading(format string, args ...any) {
	c.rows = append(c.rows, Row{Kind: Heading, Name: fmt.Sprintf(format, args...)})
}

func (c *canvas) remark(name, value, note string) {
	c.rows = append(c.rows, Row{Kind: Remark, Name: name, Value: value, Note: note})
}

func (c *canvas) goSide(functions []string) {
	c.heading("Go, on the goroutine's stack")
	for _, name := range functions {
		c.remark(name, "", "")
	}
}

func (c *canvas) offset(at frame.Address) int { return int(at) - int(frame.AddressOf(c.t.Block)) }

// slot draws the next slot, of which size bytes mean something.
func (c *canvas) slot(at frame.Address, size int, name, value, note string) {
	if gap := (int(c.lowest)-int(at))/object.SlotSize - 1; gap > 0 {
		c.remark(fmt.Sprintf("(%d not in use)", gap), "", "")
	}
	c.lowest = at
	c.rows = append(c.rows, Row{Kind: Slot, Offset: c.offset(at), Place: fmt.Sprintf("fp%+d", int(at)-int(c.f.FP)),
		Name: name, Value: value, Note: note, bits: read(at, size)})
}

func read(at frame.Address, size int) uint64 {
	switch size {
	case 0:
		return 0
	case object.SlotSize:
		return *frame.At[uint64](at)
	default:
		return uint64(*frame.At[uint32](at))
	}
}

// value draws a slot that holds a Java value. A reference that the collector does not know of may lead anywhere.
func (c *canvas) value(at frame.Address, kind classfile.Kind, name, note string) {
	text := "(dead reference)"
	if kind != classfile.Reference || c.live[at] {
		text = c.format(kind, read(at, kind.Size()))
	}
	c.slot(at, kind.Size(), name, text, note)
}

func (c *canvas) format(kind classfile.Kind, bits uint64) string {
	v := object.Value{Bits: bits}
	switch kind {
	case unset:
		return "(not set)"
	case upperHalf:
		return "(upper half)"
	case classfile.Reference:
		return asm.DescribeObject(object.Ref(bits).In(c.t.Range()))
	case classfile.Boolean:
		return strconv.FormatBool(bits != 0)
	case classfile.Char:
		return strconv.QuoteRuneToGraphic(rune(uint16(bits)))
	case classfile.Long:
		return fmt.Sprintf("%dL", int64(bits))
	case classfile.Float:
		return fmt.Sprintf("%gf", v.Float())
	case classfile.Double:
		return fmt.Sprintf("%gd", math.Float64frombits(bits))
	default:
		return fmt.Sprint(v.Int())
	}
}

// pointer draws a slot that holds an address in the stack.
func (c *canvas) pointer(at frame.Address, name, note string) {
	text := "none"
	if to := *frame.At[frame.Address](at); to == frame.AddressOf(c.t.Block) {
		text = "-> thread block"
	} else if to != 0 {
		text = fmt.Sprintf("-> %d", c.offset(to))
	}
	c.slot(at, object.SlotSize, name, text, note)
}

// fixed gives the address and the name of one of the frame's fixed slots.
func (c *canvas) fixed(offset int) (frame.Address, string) {
	return c.f.FP.Plus(offset), frame.SlotName(c.f.Kind(), offset)
}

func (c *canvas) fixedValue(offset, size int, value, note string) {
	at, name := c.fixed(offset)
	c.slot(at, size, name, value, note)
}

func (c *canvas) fixedPointer(offset int, note string) {
	at, name := c.fixed(offset)
	c.pointer(at, name, note)
}

// resumption says where a frame will go on.
func (c *canvas) resumption(f frame.Frame) string {
	if f.Kind() == frame.Compiled && !f.IsRedirected() {
		return "into compiled " + asm.MethodName(f.Site().Blob.Get().Method.Get())
	}
	return "into <" + c.Code.SymbolAt(arena.Code(*frame.At[uintptr](f.Resume))).Name + ">"
}

func (c *canvas) linkage() {
	c.fixedValue(frame.ReturnAddressOffset, object.SlotSize, c.resumption(c.f.Caller()), "")
	c.fixedPointer(frame.LinkOffset, "")
}

// anchor ends a run of Java frames with the return address of its call into Go.
func (c *canvas) anchor(whose string) {
	c.slot(c.f.Resume, object.SlotSize, "return address", c.resumption(c.f), "of CallVM")
	c.remark("frame anchor", fmt.Sprintf("sp -> %d, fp -> %d", c.offset(c.f.Resume), c.offset(c.f.FP)), whose)
}

func (c *canvas) entry() {
	w := c.f.Wrapper()
	m := w.Callee.In(c.t.Range())
	c.heading("call wrapper and parameters, written by JavaCalls")
	callee := asm.MethodName(m)
	if !m.IsStatic() {
		callee += ", " + asm.DescribeObject(w.Receiver.In(c.t.Range()))
	}
	c.slot(frame.AddressOf(&w.Callee), int(unsafe.Sizeof(w.Callee)), "callee, receiver", callee, "")
	c.slot(frame.AddressOf(&w.Handles), object.SlotSize, "handles", fmt.Sprint(w.Handles), "")
	c.slot(frame.AddressOf(&w.Result), 0, "result", c.format(unset, 0), "")
	c.pointer(frame.AddressOf(&w.Saved.FP), "saved anchor's fp", "")
	c.pointer(frame.AddressOf(&w.Saved.SP), "saved anchor's sp", "")
	c.pointer(frame.AddressOf(&w.Thread), "thread", "")
	word := func(offset int) uint64 { return *frame.At[uint64](c.f.FP.Plus(offset)) }
	for i, kind := range slices.Backward(argumentKinds(m)) {
		c.value(frame.Address(word(frame.ParametersOffset)).Plus(i*object.SlotSize), kind, fmt.Sprintf("parameter %d", i), "")
	}

	c.heading("entry frame")
	c.fixedPointer(frame.ReturnAddressOffset, "a walk goes on at the saved anchor")
	c.fixedPointer(frame.LinkOffset, "")
	c.fixedPointer(frame.WrapperOffset, "")
	c.fixedPointer(frame.ResultOffset, "")
	resultType := "reference"
	if kind := classfile.Kind(word(frame.ResultTypeOffset)); kind != classfile.Reference {
		resultType = kind.String()
	}
	c.fixedValue(frame.ResultTypeOffset, object.SlotSize, resultType, "")
	c.fixedValue(frame.EntryMethodOffset, object.SlotSize, asm.MethodName(arena.Ptr[object.Method](word(frame.EntryMethodOffset)).In(c.t.Range())), "")
	entryPoint := "compiled code"
	if at := arena.Code(word(frame.EntryPointOffset)); at < c.t.Globals.FirstCompiled {
		entryPoint = "<" + c.Code.SymbolAt(at).Name + ">"
	}
	c.fixedValue(frame.EntryPointOffset, object.SlotSize, entryPoint, "")
	c.fixedPointer(frame.ParametersOffset, "")
	c.fixedValue(frame.ParameterCountOffset, object.SlotSize, fmt.Sprint(word(frame.ParameterCountOffset)), "")
	c.fixedPointer(frame.EntryThreadOffset, "")
}

// Title names a method with its descriptor, and the source line of one of its bytecodes.
func Title(m *object.Method, bci int) string {
	title, c := asm.MethodName(m)+listing.Printable(m.Descriptor()), m.Class()
	if source, line := c.Pool().SourceFile(c.Attributes), m.Line(bci); source != "" && line >= 0 {
		title += fmt.Sprintf(", %s:%d", listing.Printable(source), line)
	}
	return title
}

// Instruction is a method's bytecode at an index.
func Instruction(m *object.Method, bci int) string {
	return fmt.Sprintf("%d: %s", bci, listing.Instruction(m.Pool(), m.Code().Bytes, bci))
}

// pusher says whose arguments a frame's first slots are.
func (c *canvas) pusher() string {
	switch c.caller.Kind() {
	case frame.Interpreted:
		return "pushed by " + asm.MethodName(c.caller.Method())
	case frame.Entry:
		return "pushed by the call stub"
	default:
		return "pushed by the adapter"
	}
}

// local names a local variable, and narrows its kind to the declared one.
func local(m *object.Method, slot, bci int, kind classfile.Kind) (string, classfile.Kind) {
	name, first := fmt.Sprintf("local %d", slot), slot
	if kind.Slots() == 2 {
		first--
	}
	for v := range m.Pool().Locals(m.Code()) {
		if v.Slot == first && v.Start <= bci && bci < v.End {
			if declared := classfile.KindOf(v.Descriptor); merge(declared, kind) == classfile.Int {
				kind = declared
			}
			return name + " " + listing.Printable(v.Name), kind
		}
	}
	return name, kind
}

func (c *canvas) interpreted() {
	f, m := c.f, c.f.Method()
	k, state, pc := argumentKinds(m), "interpreted", "none"
	if f.HasStarted() {
		k, pc = c.kindsAt(m, f.BCI()), Instruction(m, f.BCI())
	} else if state = "arguments of"; m.IsNative() {
		state = "native"
	}
	c.heading("%s %s", state, Title(m, f.BCI()))
	for i := range f.LocalCount() {
		name, kind := local(m, i, f.BCI(), k.at(i))
		note := ""
		if i < m.ArgSlots() {
			note = "argument, " + c.pusher()
		}
		c.value(f.Local(i), kind, name, note)
	}
	c.linkage()
	locks := ""
	if f.HasStarted() && m.Is(object.TakesLocks) {
		locks = fmt.Sprintf("and lock top %d", f.LockTop())
	}
	c.fixedValue(frame.MethodOffset, object.RefSize, asm.MethodName(m), locks)
	c.fixedValue(frame.PCOffset, object.SlotSize, pc, "")
	c.fixedPointer(frame.SPOffset, "")
	for i := range f.Depth() {
		c.value(f.Operand(i), k.at(f.LocalCount()+i), fmt.Sprintf("operand %d", i), "")
	}
}
