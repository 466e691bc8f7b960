package layout_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// checkPacking fails unless the fields are aligned, lie apart between start and end, and leave gaps no larger than slack.
func checkPacking(t *rapid.T, fields []*object.Field, start, end, slack int) {
	taken, free := make([]bool, end), end-start
	for _, f := range fields {
		at, size := int(f.Offset), f.Kind.Size()
		if at%size != 0 || at < start || at+size > end || slices.Contains(taken[at:at+size], true) {
			t.Fatalf("%s %s is at %d, in %d..%d", f.Descriptor(), f.Name(), at, start, end)
		}
		copy(taken[at:], slices.Repeat([]bool{true}, size))
		free -= size
	}
	if free > slack {
		t.Fatalf("%d bytes are wasted", free)
	}
}

func referenceOffsets(fields []*object.Field) (offsets []object.Offset) {
	for _, f := range fields {
		if f.Kind == classfile.Reference {
			offsets = append(offsets, f.Offset)
		}
	}
	slices.Sort(offsets)
	return offsets
}

func TestFieldPacking(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	mirrorEnd := int(c.Globals.Classes.Class.Get().InstanceSize)
	descriptors := rapid.SliceOfN(rapid.SampledFrom([]string{"Z", "B", "C", "S", "I", "F", "J", "D", "[I", "Ljava/lang/Object;"}), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		l, super := c.NewLoader(c.Loaders.Boot()), classgen.Object
		var instance []*object.Field
		for depth := range 4 {
			file := coretest.File(fmt.Sprint("C", depth), super)
			for _, flags := range []classfile.Flags{0, classfile.Static} {
				for i, descriptor := range descriptors.Draw(t, "fields") {
					file.Field(flags, fmt.Sprintf("f%d_%d:%s", flags, i, descriptor))
				}
			}
			l.Add(file)
			class := l.Class(file.Name)
			var static []*object.Field
			for i := range class.Fields.Get() {
				if f := &class.Fields.Get()[i]; f.IsStatic() {
					static = append(static, f)
				} else {
					instance = append(instance, f)
				}
			}
			checkPacking(t, instance, object.HeaderSize, int(class.InstanceSize), 7*(depth+1))
			checkPacking(t, static, mirrorEnd, int(class.MirrorSize), 4+7)
			if got, want := slices.Sorted(slices.Values(class.RefOffsets.Get())), referenceOffsets(instance); !slices.Equal(got, want) {
				t.Fatalf("the collector is shown %v, want %v", got, want)
			}
			if refs := referenceOffsets(static); len(refs) != int(class.StaticRefs) || len(refs) > 0 && int(refs[len(refs)-1]) != mirrorEnd+4*(len(refs)-1) {
				t.Fatalf("the %d static references are at %v", class.StaticRefs, refs)
			}
			super = file.Name
		}
	})
}

// isSubtype is JLS 4.10, by walking the declared supertypes.
func isSubtype(c, super *object.Class) bool {
	if c == nil || c == super {
		return c != nil
	}
	if c.IsArray() && super.IsArray() {
		return isSubtype(c.Component.Get(), super.Component.Get())
	}
	for i := range c.Interfaces.Get() {
		if isSubtype(c.Interfaces.Get()[i].Get(), super) {
			return true
		}
	}
	return isSubtype(c.Super.Get(), super)
}

func TestSubtypeChecks(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	rapid.Check(t, func(t *rapid.T) {
		l := c.NewLoader(c.Loaders.Boot())
		classes, interfaces := []string{classgen.Object}, []string{"java/io/Serializable", "java/lang/Cloneable"}
		someInterfaces := func() []string {
			return rapid.SliceOfNDistinct(rapid.SampledFrom(interfaces), 0, 2, rapid.ID).Draw(t, "interfaces")
		}
		for i := range 8 {
			l.Add(coretest.InterfaceFile(fmt.Sprint("I", i), someInterfaces()...))
			interfaces = append(interfaces, fmt.Sprint("I", i))
		}
		for i := range 3 * object.DisplayDepth { // most extend a recent class, to go deeper than the display
			super := classes[max(len(classes)-rapid.IntRange(1, 3).Draw(t, "back"), 0)]
			l.Add(coretest.File(fmt.Sprint("C", i), super, someInterfaces()...))
			classes = append(classes, fmt.Sprint("C", i))
		}
		all := []*object.Class{c.Globals.Primitive('I'), c.Class("[I"), c.Class("[[I"), c.Class("[J")}
		for _, name := range slices.Concat(classes, interfaces) {
			all = append(all, l.Class(name), l.Class("[L"+name+";"), l.Class("[[L"+name+";"))
		}
		for _, a := range all {
			for _, b := range all {
				if got := a.IsSubtypeOf(b); got != isSubtype(a, b) {
					t.Fatalf("%s is a subtype of %s: %t", a, b, got)
				}
			}
		}
	})
}

// overrides is JVMS 5.4.5 for the methods at two places in a chain of classes, where a nil is no method.
func overrides(chain []*object.Method, lower, upper int) bool {
	m, old := chain[lower], chain[upper]
	if m == nil || old == nil || m.Flags.Has(classfile.Private) || old.Flags.Has(classfile.Private) {
		return false
	}
	if old.Flags.Has(classfile.Public|classfile.Protected) || m.Class().SamePackage(old.Class()) {
		return true
	}
	for between := upper + 1; between < lower; between++ {
		if overrides(chain, lower, between) && overrides(chain, between, upper) {
			return true
		}
	}
	return false
}

func TestVtablesFollowOverriding(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	const absent = classfile.Strict
	access := rapid.SampledFrom([]classfile.Flags{0, 0, classfile.Public, classfile.Protected, classfile.Private, absent})
	rapid.Check(t, func(t *rapid.T) {
		l, super := c.NewLoader(c.Loaders.Boot()), classgen.Object
		var chain []*object.Method
		for depth := range 7 {
			file := coretest.File(fmt.Sprintf("p%d/C%d", rapid.IntRange(0, 2).Draw(t, "package"), depth), super)
			if flags := access.Draw(t, "access"); flags != absent {
				file.Declare(flags|classfile.Native, "m:()V")
			}
			super = file.Name
			if rapid.IntRange(0, 5).Draw(t, "new loader") == 5 {
				l = c.NewLoader(l.Loader)
			}
			l.Add(file)
			receiver := l.Class(file.Name)
			chain = append(chain, receiver.DeclaredMethod("m", "()V"))
			for upper, resolved := range chain {
				if resolved == nil {
					continue
				}
				want := depth
				for want > upper && !overrides(chain, want, upper) {
					want--
				}
				if got, err := c.Resolver.Select(receiver, resolved); got != chain[want] {
					t.Fatalf("%s on a %s selects %s (%v), want %s", resolved, receiver, got, err, chain[want])
				}
			}
		}
	})
}

func TestFinalMethods(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	l := c.NewLoader(c.Loaders.Boot(),
		coretest.File("a/Base", classgen.Object).Declare(classfile.Final|classfile.Native, "m:()V"),
		coretest.File("a/Inside", "a/Base").Declare(classfile.Native, "m:()V"),
		coretest.File("b/Outside", "a/Base").Declare(classfile.Native, "m:()V"))
	if _, err := l.Try("a/Inside"); !throw.Is(err, throw.IncompatibleClassChange) {
		t.Errorf("overriding a final method gave %v", err)
	}
	if _, err := l.Try("b/Outside"); err != nil {
		t.Errorf("a method that cannot see the final one gave %v", err)
	}
}
