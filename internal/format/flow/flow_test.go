package flow_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

// methods yields those that have code, by name.
func methods(c *classfile.Class) iter.Seq2[string, flow.Method] {
	return func(yield func(string, flow.Method) bool) {
		for _, m := range c.Methods {
			code, ok := c.Pool.Code(m.Attributes)
			method := flow.Method{Pool: c.Pool, Code: code, Descriptor: c.Pool.UTF8(m.Descriptor), Static: m.Flags.Has(classfile.Static)}
			if ok && !yield(c.Pool.UTF8(m.Name), method) {
				return
			}
		}
	}
}

func assemble(t *testing.T, maxLocals int, source string) flow.Method {
	c := classtest.Parse(t, classgen.New(classfile.Java5, "T").Method(classfile.Static, "m:()V", 8, maxLocals, source).Bytes())
	code, _ := c.Pool.Code(c.Methods[0].Attributes)
	return flow.Method{Pool: c.Pool, Code: code, Descriptor: "()V", Static: true}
}

// find returns the bci of the first instruction with an opcode, which must be there.
func find(m flow.Method, op bytecode.Op) int {
	in, _ := bytecode.Decode(m.Code.Bytes, 0)
	for in.Op != op {
		in, _ = bytecode.Decode(m.Code.Bytes, in.Next)
	}
	return in.BCI
}

// Each case has four locals, and is asked about its only nop.
func TestReferences(t *testing.T) {
	const (
		twoCalls = "jsr >s aconst_null astore_0 jsr >s aload_0 areturn s: astore_1 nop ret #1"
		nested   = "jsr >s jsr >s aload_0 areturn s: astore_1 jsr >t ret #1 t: nop astore_2 ret #2"
	)
	for _, c := range []struct {
		name, code string
		frame      []uint32
		want       []int
	}{
		{"stack", "aconst_null lconst_0 aconst_null dup_x2 nop areturn", nil, []int{4, 5, 8}},
		{"live and dead locals", "aload_0 pop nop aconst_null astore_1 aload_1 aload_2 areturn", nil, []int{2}},
		{"held but never read", "aconst_null astore_1 nop return", nil, []int{1}},
		{"held on one path", "iconst_0 ifeq >a aconst_null astore_1 a: nop return", nil, nil},
		{"held until a long covers it", "aconst_null astore_1 lconst_0 lstore_0 nop return", nil, nil},
		{"held until an iteration reuses it", "aconst_null astore_1 a: nop iconst_0 istore_1 goto >a", nil, nil},
		{"held for part of a try", "aconst_null astore_1 a: iconst_0 istore_1 aconst_null astore_1 b: return h: pop nop return try=a,b,h,any", nil, nil},
		{"second half of a long", "nop lconst_0 lstore_0 aconst_null astore_1 aload_1 areturn", nil, nil},
		{"loop", "a: aload_3 ifnull >b nop goto >a b: return", nil, []int{3}},
		{"handler", "a: nop aconst_null astore_0 b: return h: aload_0 areturn try=a,b,h,any", nil, []int{0}},
		{"before a handler's range", "nop aconst_null astore_0 a: return h: aload_0 areturn try=a,h,h,any", nil, nil},
		{"caught exception", "a: return h: nop athrow try=a,h,h,any", nil, []int{4}},
		{"conflict on the stack", "aconst_null iconst_0 ifeq >a pop iconst_0 a: nop return", nil, nil},
		{"unreachable", "return nop aload_0 areturn", nil, nil},
		{"first call of a subroutine", twoCalls, []uint32{1: 3}, nil},
		{"second call of a subroutine", twoCalls, []uint32{1: 8}, []int{0}},
		{"nested subroutines", nested, []uint32{1: 6, 4: 12}, []int{0}},
		{"outer call decides", strings.Replace(nested, "jsr >s", "jsr >s aconst_null astore_0", 1), []uint32{1: 3, 4: 14}, nil},
		{"subroutine stores", "jsr >s aload_0 areturn s: astore_1 nop aconst_null astore_0 ret #1", []uint32{1: 3}, nil},
		{"address under a reference", "jsr >s aload_0 areturn s: aconst_null swap dup_x1 pop nop pop astore_1 ret #1", []uint32{4: 3}, []int{0, 5}},
		{"address dropped by an exception", "jsr >s aload_0 areturn s: nop e: astore_1 ret #1 h: aload_2 areturn try=s,e,h,any", []uint32{4: 0}, []int{2}},
		{"handler in a subroutine", "jsr >s aload_2 areturn s: astore_1 a: aconst_null athrow h: nop pop ret #1 try=a,h,h,any", []uint32{1: 3}, []int{2, 4}},
	} {
		m := assemble(t, 4, c.code)
		a, err := flow.Analyze(m)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		got := a.References(find(m, bytecode.Nop), func(i int) uint32 { return c.frame[i] })
		if !slices.Equal(got, c.want) || a.HasSubroutines() != (c.frame != nil) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestCopiesOfSubroutinesAreBounded(t *testing.T) {
	// Leaving a subroutine by a jump must not copy the code after it.
	var sequence, nest strings.Builder
	for i := range 200 {
		fmt.Fprintf(&sequence, "jsr >s%d goto >n%[1]d s%[1]d: astore #%[1]d iconst_0 ifeq >n%[1]d ret #%[1]d n%[1]d: ", i)
	}
	if a, err := flow.Analyze(assemble(t, 200, sequence.String()+"return")); err != nil || len(a.Blocks()) > 6*200+1 {
		t.Errorf("subroutines in sequence: %v", err)
	}
	for i := range 40 {
		fmt.Fprintf(&nest, "s%d: astore #%[1]d jsr >s%d jsr >s%[2]d ret #%[1]d ", i, i+1)
	}
	_, err := flow.Analyze(assemble(t, 41, "jsr >s0 return "+nest.String()+"s40: astore #40 ret #40"))
	if !strings.Contains(fmt.Sprint(err), "limit") {
		t.Errorf("a trillion calls: %v", err)
	}
}

func TestRandomCodeIsHarmless(t *testing.T) {
	m := assemble(t, 4, "jsr >s a: aload_0 getfield F=T.f:J lconst_0 lcmp ifeq >a b: return h: athrow s: astore_1 ret #1 try=a,b,h,any")
	original, random, analyzed := m.Code.Bytes, rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		m.Code.Bytes = slices.Clone(original)
		for range 1 + random.IntN(3) {
			m.Code.Bytes[random.IntN(len(original))] = byte(random.Uint32())
		}
		a, err := flow.Analyze(m)
		for bci := -1; bci <= len(original); bci++ {
			flow.NullMessage(m, bci)
			if err != nil {
				continue
			}
			analyzed++
			if slots := a.References(bci, func(int) uint32 { return 3 }); !slices.IsSorted(slots) || len(slots) > 0 && slots[len(slots)-1] >= 4+8 {
				t.Fatalf("%x at %d: slots %v", m.Code.Bytes, bci, slots)
			}
		}
	}
	if analyzed == 0 {
		t.Error("every mutant was refused")
	}
}

func BenchmarkAnalyzeString(b *testing.B) {
	c, count := classtest.Parse(b, classtest.OpenJDK(b).Find("java/lang/String")), 0
	for b.Loop() {
		for _, m := range methods(c) {
			if _, err := flow.Analyze(m); err != nil {
				b.Fatal(err)
			}
			count++
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(count), "ns/method")
}
