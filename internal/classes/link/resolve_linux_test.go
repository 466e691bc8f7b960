package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

func TestResolutionFailuresStay(t *testing.T) {
	c := coretest.New(t, heap.Config{Stress: 1})
	file := coretest.File("User", root)
	late := file.Class("Late")
	methods := map[classfile.Index]string{
		file.Ref(classfile.TagMethodref, "java/lang/Object.gone:()V"):             throw.NoSuchMethod,
		file.Ref(classfile.TagMethodref, "java/lang/Runnable.run:()V"):            throw.IncompatibleClassChange,
		file.Ref(classfile.TagInterfaceMethodref, "java/lang/String.length:()I"):  throw.IncompatibleClassChange,
		file.Ref(classfile.TagInterfaceMethodref, "java/util/List.finalize:()V"):  throw.NoSuchMethod,
		file.Ref(classfile.TagMethodref, "java/lang/Math.<init>:()V"):             throw.IllegalAccess,
		file.Ref(classfile.TagMethodref, "java/lang/Integer.<init>:()V"):          throw.NoSuchMethod,
		file.Ref(classfile.TagMethodref, "java/lang/AbstractStringBuilder.x:()V"): throw.IllegalAccess,
	}
	l := c.NewLoader(c.Loaders.Boot(), file)
	user := l.Class("User")
	for range 2 {
		if _, err := c.Resolver.ResolveClass(c.Thread, user.Version(), late); !throw.Is(err, throw.NoClassDefFound) {
			t.Errorf("a class that was missing at first gave %v", err)
		}
		l.Add(coretest.File("Late", root))
		for index, want := range methods {
			if _, err := c.Resolver.ResolveMethod(c.Thread, user.Version(), index); !throw.Is(err, want) {
				t.Errorf("constant %d gave %v, want %s", index, err, want)
			}
		}
	}
	l.Class("Late")
}

func TestMemberAccess(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	holder := coretest.File("a/Holder", root).Field(classfile.Public, "public:I").Field(classfile.Protected, "protected:I").
		Field(classfile.Protected|classfile.Static, "static:I").Field(0, "package:I").Field(classfile.Private, "private:I")
	holder.Attribute("NestMembers", classgen.U2(1, holder.Class("a/Mate")))
	claimsNest := func(name string) *classgen.Builder {
		file := coretest.File(name, root)
		return file.Attribute("NestHost", classgen.U2(file.Class("a/Holder")))
	}
	parent := c.NewLoader(c.Loaders.Boot(), holder, claimsNest("a/Mate"), claimsNest("a/Pretender"),
		coretest.File("b/Child", "a/Holder"), coretest.File("b/Sibling", "a/Holder"), coretest.File("b/Stranger", root))
	l := c.NewLoader(parent.Loader, coretest.File("a/Namesake", root))
	for _, test := range []struct{ from, through, want string }{
		{"a/Mate", "a/Holder", "public protected static package private"},
		{"a/Pretender", "a/Holder", "public protected static package"},
		{"b/Child", "b/Child", "public protected static"},
		{"b/Child", "b/Sibling", "public static"},
		{"b/Stranger", "a/Holder", "public"},
		{"a/Namesake", "a/Holder", "public"},
	} {
		var allowed []string
		for _, name := range []string{"public", "protected", "static", "package", "private"} {
			if _, err := c.Resolver.FindField(c.Thread, l.Class(test.from), l.Class(test.through), name, "I"); err == nil {
				allowed = append(allowed, name)
			} else if !throw.Is(err, throw.IllegalAccess) {
				t.Error(err)
			}
		}
		if got := strings.Join(allowed, " "); got != test.want {
			t.Errorf("%s may use %q through %s, want %q", test.from, got, test.through, test.want)
		}
	}
}

// JVMS 5.4.6: among the declarations that no other one hides, exactly one must have a body.
func TestDefaultMethodSelection(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	rapid.Check(t, func(t *rapid.T) {
		l := c.NewLoader(c.Loaders.Boot(), coretest.InterfaceFile("I0").Declare(classfile.Public|classfile.Abstract, "m:()V"))
		names, above, hasBody := []string{"I0"}, map[string][]string{}, map[string]bool{"I0": false}
		pickSupertypes := func(name string) []string {
			direct := rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, min(3, len(names)), rapid.ID).Draw(t, name)
			for _, super := range direct {
				above[name] = slices.Concat(above[name], []string{super}, above[super])
			}
			return direct
		}
		for i := 1; i < 7; i++ {
			name := fmt.Sprint("I", i)
			file := coretest.InterfaceFile(name, pickSupertypes(name)...)
			switch rapid.IntRange(0, 4).Draw(t, "declaration") {
			case 0, 1:
				file, hasBody[name] = withDefault(file), true
			case 2:
				file, hasBody[name] = file.Declare(classfile.Public|classfile.Abstract, "m:()V"), false
			case 3:
				file.Method(classfile.Public|classfile.Static, "m:()V", 0, 0, "return")
			}
			l.Add(file)
			names = append(names, name)
		}
		l.Add(coretest.File("C", root, pickSupertypes("C")...))
		var bodies []string
		for _, name := range names {
			hidden := slices.ContainsFunc(above["C"], func(other string) bool {
				_, declares := hasBody[other]
				return declares && slices.Contains(above[other], name)
			})
			if hasBody[name] && slices.Contains(above["C"], name) && !hidden {
				bodies = append(bodies, name)
			}
		}
		var want *object.Method
		failure := throw.IncompatibleClassChange
		if len(bodies) == 1 {
			want = l.Class(bodies[0]).DeclaredMethod("m", "()V")
		} else if len(bodies) == 0 {
			failure = throw.AbstractMethod
		}
		for range 2 { // the second answer comes from the cache
			if got, err := c.Resolver.Select(l.Class("C"), l.Class("I0").DeclaredMethod("m", "()V")); got != want || want == nil && !throw.Is(err, failure) {
				t.Fatalf("selected %v (%v) from the bodies in %v", got, err, bodies)
			}
		}
	})
}

func TestOverridingConstrainsLoaders(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	const method = "m:(LData;)V"
	data := coretest.File("Data", root)
	parent := c.NewLoader(c.Loaders.Boot(), data, coretest.File("Base", root).Declare(classfile.Public|classfile.Native, method))
	child := c.NewLoader(parent.Loader, data, coretest.File("Leaf", "Base").Declare(classfile.Public|classfile.Native, method))
	c.Check(c.Resolver.Link(c.Thread, child.Class("Leaf")))
	parent.Class("Data")
	if _, err := child.Try("Data"); !strings.Contains(fmt.Sprint(err), "loader constraint violation") {
		t.Errorf("a second class of the name gave %v", err)
	}
}
