//go:build (linux || darwin) && (amd64 || arm64)

package intrinsics

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// A rig calls routines as compiled code would. Its arrays are laid out by hand in a scratch area of the young space
// that the heap does not use, between stretches of random bytes.
type rig struct {
	*testing.T
	*rand.Rand
	core     *coretest.Core
	routines map[backend.Name]backend.Routine
	caller   arena.Code
	top      uint64
}

const (
	scratchStart = arena.OldStart - 64<<20
	// The slots of the thread's Outgoing that the rig uses.
	slotEntry, slotMethod, slotArguments, slotSeen, slotFellBack = 12, 13, 14, 20, 26
)

// onEachCPU runs a test with and without the optional instructions.
func onEachCPU(t *testing.T, test func(r *rig)) {
	t.Run("baseline", func(t *testing.T) { test(newRig(t, true)) })
	t.Run("native", func(t *testing.T) { test(newRig(t, false)) })
}

func newRig(t *testing.T, baseline bool) *rig {
	r := &rig{T: t, Rand: rand.New(rand.NewPCG(1, 2)), core: coretest.New(t, heap.Config{}), top: scratchStart}
	a := r.core.Heap().Arena()
	r.core.Check(a.Part(scratchStart, arena.OldStart).Commit())
	s, err := stubs.Generate(a)
	r.core.Check(err)
	s.Prepare(r.core.Thread)

	g := stubs.NewGenerator(a, s)
	r.caller = g.Start("caller")
	for _, junk := range []Register{result, temp0, temp1, temp2} {
		g.Move(S64, junk, Imm(-0x1234_5678_9abc))
	}
	for i, register := range stubs.ArgumentRegisters() {
		g.Move(S64, register, stubs.Outgoing(slotArguments+i))
	}
	g.Move(S64, Method, Imm(slotMethod))
	g.PopReturnAddress()
	g.JumpTo(stubs.Outgoing(slotEntry))
	s.Adapter = g.Start("adapter")
	g.PushReturnAddress()
	for i, register := range stubs.ArgumentRegisters() {
		g.Move(S64, stubs.Outgoing(slotSeen+i), register)
	}
	g.Move(S64, stubs.Outgoing(slotFellBack), Method)
	g.Return()
	r.core.Check(g.Publish())

	r.routines, err = Generate(a, s, baseline)
	r.core.Check(err)
	return r
}

// try calls a routine, and reports whether it finished. If not, the method and the arguments must be intact.
func (r *rig) try(name Name, args ...any) (result int32, finished bool) {
	r.Helper()
	routine, ok := r.routines[backend.Name(name)]
	if !ok {
		r.Fatalf("no routine for %v", name)
	}
	t := r.core.Thread
	passed := t.Outgoing[slotArguments:][:6]
	for i := range passed {
		passed[i] = r.Uint64()
	}
	for i, arg := range args {
		word := &t.Outgoing[i]
		if i < len(passed) {
			word = &passed[i]
		}
		switch arg := arg.(type) {
		case int:
			*word = uint64(uint32(arg))
		case uint64:
			*word = arg
		case object.Object:
			*word = uint64(arg.Ref())
		}
	}
	t.Outgoing[slotEntry], t.Outgoing[slotFellBack] = uint64(routine.Entry.Address(t.Range())), 0
	stubs.Call(frame.At[frame.CallWrapper](t.StackTop().Plus(-256)), &t.Result, classfile.Long, nil, r.caller, t.StackTop().Plus(-256), 0, t)
	if t.Outgoing[slotFellBack] == 0 {
		if !strings.HasSuffix(name.Descriptor, "V") && t.Result>>32 != 0 {
			r.Fatalf("%v: the result %#x is not zero-extended", name, t.Result)
		}
		return int32(t.Result), true
	}
	passed = passed[:min(len(args), len(passed))]
	if seen := t.Outgoing[slotSeen:][:len(passed)]; t.Outgoing[slotFellBack] != slotMethod || !slices.Equal(seen, passed) {
		r.Fatalf("%v fell back with %x in place of %x", name, seen, passed)
	}
	return 0, false
}

// check calls a routine and a model of it, which must agree on the result and on every byte of the scratch area.
// It then frees the arrays.
func (r *rig) check(name Name, model func() int, args ...any) {
	r.Helper()
	memory := r.scratch()
	before := slices.Clone(memory)
	want := model()
	after := slices.Clone(memory)
	copy(memory, before)
	got, finished := r.try(name, args...)
	switch {
	case !finished:
		r.Fatalf("%v%v fell back", name, args)
	case !strings.HasSuffix(name.Descriptor, "V") && got != int32(want):
		r.Fatalf("%v%v = %d, want %d", name, args, got, int32(want))
	case !slices.Equal(memory, after):
		r.Fatalf("%v%v left\n%x, want\n%x", name, args, memory, after)
	case r.routines[backend.Name(name)].Pure && !slices.Equal(before, after):
		r.Fatalf("%v is not pure", name)
	}
	r.free()
}

// refuses checks that a routine falls back, having written nothing.
func (r *rig) refuses(name Name, args ...any) {
	r.Helper()
	before := slices.Clone(r.scratch())
	if _, finished := r.try(name, args...); finished || !slices.Equal(before, r.scratch()) {
		r.Fatalf("%v%v did not fall back cleanly", name, args)
	}
}

func (r *rig) scratch() []byte { return r.core.Range().Bytes(scratchStart, r.top+64-scratchStart) }

func (r *rig) free() { r.top = scratchStart }

// array makes an array of a primitive type, full of random bytes.
func (r *rig) array(kind classfile.Kind, length int) object.Object {
	return r.arrayOf(r.core.Globals.PrimitiveArray(kind), length)
}

func (r *rig) arrayOf(class *object.Class, length int) object.Object {
	at := r.top + 8*r.Uint64N(8)
	r.top = at + class.ArraySize(int32(length))
	memory := r.core.Range().Bytes(at, r.top+64-at)
	for i := range memory {
		memory[i] = byte(r.Uint32())
	}
	o := object.Ref(at >> object.RefShift).In(r.core.Range())
	object.Set(o, object.ClassOffset, int32(arena.PtrTo(class)))
	object.Set(o, object.LengthOffset, int32(length))
	return o
}

// holder makes an object with some references, and the field of each is at slotOffset.
func (r *rig) holder(fields ...object.Object) object.Object {
	o := r.array('I', len(fields))
	for i, field := range fields {
		o.Refs()[i] = field.Ref()
	}
	return o
}

func slotOffset(i int) int { return object.ElementsOffset + object.RefSize*i }

// needs skips the test if the CPU lacks what a routine is made of.
func (r *rig) needs(name Name) {
	if _, ok := r.routines[backend.Name(name)]; !ok {
		r.Skipf("this CPU has no routine for %v", name)
	}
}

// window makes an array that has count elements from the index that it returns, and often more on either side.
func (r *rig) window(kind classfile.Kind, count int) (object.Object, int) {
	from := r.IntN(2) * r.IntN(40)
	return r.array(kind, from+count+r.IntN(2)*r.IntN(40)), from
}

// eachLength runs a test a few times for every length up to a few hundred, and for some longer ones.
func (r *rig) eachLength(test func(n int)) {
	for n := range 300 {
		for range 3 {
			test(n)
		}
	}
	for range 20 {
		test(300 + r.IntN(3000))
	}
}

func truth(b bool) int {
	if b {
		return 1
	}
	return 0
}

func TestEveryRoutineNamesAMethod(t *testing.T) {
	r := newRig(t, false)
	for name, routine := range r.routines {
		for _, m := range routine.Members {
			if class := r.core.Class(m.Class); m.Field != "" && class.DeclaredField(m.Field, "") == nil {
				t.Errorf("the JDK has no %v", m)
			}
		}
		if r.core.Class(name.Class).DeclaredMethod(name.Method, name.Descriptor) == nil {
			t.Errorf("the JDK has no %v", name)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		a, err := arena.New(0)
		if err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
		_, err = Generate(a, &stubs.Stubs{}, false)
		b.StopTimer()
		if err != nil || a.Close() != nil {
			b.Fatal(err)
		}
		b.StartTimer()
	}
}
