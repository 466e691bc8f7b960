package link_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

const root = classgen.Object

func withInitializer(file *classgen.Builder) *classgen.Builder {
	return file.Method(classfile.Static, "<clinit>:()V", 0, 0, "return")
}

func withDefault(file *classgen.Builder) *classgen.Builder {
	return file.Method(classfile.Public, "m:()V", 0, 1, "return")
}

func TestInitializationOrder(t *testing.T) {
	c := coretest.New(t, heap.Config{Stress: 1})
	l := c.NewLoader(c.Loaders.Boot(),
		withInitializer(withDefault(coretest.InterfaceFile("Far"))),
		withInitializer(coretest.InterfaceFile("Plain", "Far")),
		withInitializer(withDefault(coretest.InterfaceFile("Near"))),
		withInitializer(coretest.InterfaceFile("Alone", "Near")),
		withInitializer(coretest.File("Base", root)),
		withInitializer(coretest.File("Leaf", "Base", "Plain", "Near")))
	var order []string
	c.Initializer = func(me *thread.Thread, class *object.Class) error {
		order = append(order, class.Name())
		return c.Resolver.Initialize(me, class) // a recursive request returns at once
	}
	for _, name := range []string{"Alone", "Leaf", "Base"} {
		c.Check(c.Resolver.Initialize(c.Thread, l.Class(name)))
	}
	if want := []string{"Alone", "Base", "Far", "Near", "Leaf"}; !slices.Equal(order, want) {
		t.Errorf("%v, want %v", order, want)
	}
}

func TestConstantsComeBeforeTheInitializer(t *testing.T) {
	c := coretest.New(t, heap.Config{Stress: 1})
	file := withInitializer(coretest.File("C", root))
	text := file.Entry(classfile.TagString, classgen.U2(file.UTF8("constant")))
	file.Field(classfile.Static, "s:Ljava/lang/String;", classgen.Attribute{Name: "ConstantValue", Body: classgen.U2(text)})
	var seen string
	c.Initializer = func(_ *thread.Thread, class *object.Class) error {
		seen = class.Mirror().Get().Object(class.FieldOffset("C", "s")).Text()
		return nil
	}
	c.Check(c.Resolver.Initialize(c.Thread, c.NewLoader(c.Loaders.Boot(), file).Class("C")))
	if seen != "constant" {
		t.Errorf("the initializer saw %q", seen)
	}
}

func TestFailedInitializationIsFinal(t *testing.T) {
	for thrown, want := range map[string]string{throw.Arithmetic: throw.ExceptionInInitializer, throw.Internal: throw.Internal} {
		c := coretest.New(t, heap.Config{Stress: 1})
		l := c.NewLoader(c.Loaders.Boot(), withInitializer(coretest.File("Base", root)), coretest.File("Leaf", "Base"))
		runs := 0
		c.Initializer = func(*thread.Thread, *object.Class) error {
			runs++
			return throw.New(thrown, "broken")
		}
		if err := c.Resolver.Initialize(c.Thread, l.Class("Leaf")); !throw.Is(err, want) {
			t.Errorf("%s came out as %v", thrown, err)
		}
		for _, name := range []string{"Base", "Leaf"} {
			if err := c.Resolver.Initialize(c.Thread, l.Class(name)); !throw.Is(err, throw.NoClassDefFound) || !strings.HasSuffix(err.Error(), name) || runs != 1 {
				t.Errorf("another attempt at %s gave %v, after %d runs", name, err, runs)
			}
		}
	}
}

func TestOneThreadInitializesAndTheRestWait(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	for range 50 {
		class := c.NewLoader(c.Loaders.Boot(), withInitializer(coretest.File("C", root))).Class("C")
		runs := 0
		c.Initializer = func(me *thread.Thread, _ *object.Class) error {
			me.Blocking(runtime.Gosched)
			me.StopTheWorld(me.Heap().Collect) // the waiting threads must not hold this up
			runs++
			return nil
		}
		for range 4 {
			c.Go(func(me *thread.Thread) {
				if err := c.Resolver.Initialize(me, class); err != nil || runs != 1 {
					t.Errorf("Initialize returned %v after %d runs", err, runs)
				}
			})
		}
		c.Join()
	}
}

func TestLinkingVerifiesSupertypes(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	l := c.NewLoader(c.Loaders.Boot(), coretest.File("Base", root).Method(classfile.Static, "m:()I", 1, 0, "aconst_null ireturn"), coretest.File("Leaf", "Base"))
	for range 2 {
		if err := c.Resolver.Initialize(c.Thread, l.Class("Leaf")); !throw.Is(err, throw.Verify) || l.Class("Leaf").State() != object.Loaded {
			t.Errorf("%v, in state %d", err, l.Class("Leaf").State())
		}
	}
}
