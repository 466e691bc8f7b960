package loader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

const root = classgen.Object

func TestFaultyDefinitions(t *testing.T) {
	c := coretest.New(t, heap.Config{Stress: 1})
	internal, sealed := coretest.File("other/Internal", root), coretest.File("Sealed", root)
	internal.Flags = 0
	sealed.Attribute("PermittedSubclasses", classgen.U2(1, sealed.Class("Permitted")))
	preview := coretest.File("Preview", root)
	preview.Minor = classfile.PreviewMinor
	l := c.NewLoader(c.Loaders.Boot(), internal, sealed, coretest.File("Permitted", "Sealed"), coretest.File("Egg", "Hen"))
	for file, want := range map[*classgen.Builder]string{
		coretest.File("Hen", "Egg"):                       throw.ClassCircularity,
		coretest.File("Orphan", "Gone"):                   throw.NoClassDefFound,
		coretest.File("Text", "java/lang/String"):         throw.IncompatibleClassChange,
		coretest.File("Task", "java/lang/Runnable"):       throw.IncompatibleClassChange,
		coretest.File("Amount", root, "java/lang/Number"): throw.IncompatibleClassChange,
		coretest.File("Uninvited", "Sealed"):              throw.IncompatibleClassChange,
		coretest.File("Outsider", "other/Internal"):       throw.IllegalAccess,
		coretest.File("java/lang/Impostor", root):         "java/lang/SecurityException",
		coretest.File("Rootless", ""):                     throw.ClassFormat,
		preview:                                           throw.UnsupportedClassVersion,
	} {
		l.Add(file)
		if _, err := l.Try(file.Name); !throw.Is(err, want) || c.Loaders.Loaded(l.Loader, file.Name) != nil {
			t.Errorf("%s gave %v, want %s", file.Name, err, want)
		}
	}
	l.Class("Permitted")
	for name, want := range map[string]string{"Sealed": throw.Linkage, "Misnamed": throw.NoClassDefFound} {
		if _, err := c.Loaders.Define(c.Thread, loader.Request{Loader: l.Loader, Name: name, Bytes: sealed.Bytes()}); !throw.Is(err, want) {
			t.Errorf("defining Sealed as %s gave %v, want %s", name, err, want)
		}
	}
}

func TestDelegation(t *testing.T) {
	c := coretest.New(t, heap.Config{Stress: 1})
	parent := c.NewLoader(c.Loaders.Boot(), coretest.File("Shared", root), coretest.File("Own", root))
	child := c.NewLoader(parent.Loader, coretest.File("Own", "Shared"))
	own, shared := child.Class("Own"), parent.Class("Shared")
	if own == parent.Class("Own") || own.SamePackage(shared) || own.Super.Get() != shared || c.Loaders.Loaded(child.Loader, "Shared") != shared {
		t.Error("the child does not have its own class and its parent's shared one")
	}
	if array := child.Class("[[LShared;"); array != parent.Class("[[LShared;") || array.DefiningLoader() != parent.Loader {
		t.Error("an array class does not belong to its element's loader")
	}
	if _, err := c.Loaders.ArrayOf(c.Thread, child.Class(strings.Repeat("[", loader.MaxDimensions)+"I")); !throw.Is(err, throw.IllegalArgument) {
		t.Errorf("one dimension too many gave %v", err)
	}

	// The child's object does not refer to the parent's here, so only the VM's own records do.
	mirror := own.Mirror().Get()
	c.ReleaseHandles(0)
	c.Handle(mirror)
	c.Collect()
	if c.Heap().Statistics().UnloadedClasses != 0 {
		t.Error("a superclass was unloaded before its subclass")
	}
}

func TestHiddenClasses(t *testing.T) {
	c := coretest.New(t, heap.Config{Stress: 1})
	l := c.NewLoader(c.Loaders.Boot())
	height := c.Handles()
	for _, strong := range []bool{true, false, false} {
		class, err := c.Loaders.Define(c.Thread, loader.Request{Loader: l.Loader, Bytes: coretest.File("p/Ghost", root).Bytes(), Hidden: true, Strong: strong})
		c.Check(err)
		if !strings.HasPrefix(class.String(), "p.Ghost/0x") || class.Package() != "p" || class.DefiningLoader() != l.Loader || c.Loaders.Loaded(l.Loader, class.Name()) != nil {
			t.Errorf("%s, in package %q", class, class.Package())
		}
	}
	c.ReleaseHandles(height)
	c.Collect()
	if c.Heap().Statistics().UnloadedClasses != 2 {
		t.Errorf("%d classes were unloaded, want the two that are not strong", c.Heap().Statistics().UnloadedClasses)
	}
}

func TestThreadsAgreeOnBootClasses(t *testing.T) {
	c := coretest.New(t, heap.Config{Stress: 5})
	names := []string{"java/util/concurrent/ConcurrentSkipListMap", "[[Ljava/util/TreeSet;", "java/time/LocalDate", "[Ljava/util/LinkedList;"}
	loaded := make([][]*object.Class, 4)
	for i := range loaded {
		c.Go(func(me *thread.Thread) {
			for _, name := range names {
				class, err := c.Loaders.LoadBoot(me, name)
				loaded[i] = append(loaded[i], class)
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	c.Join()
	for _, classes := range loaded {
		if !slices.Equal(classes, loaded[0]) {
			t.Errorf("one thread has other classes than another: %v", classes)
		}
	}
}

// The model puts loaders in groups, and each group may have settled on the class that one of two loaders defines.
func TestConstraintsAgainstAModel(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	rapid.Check(t, func(t *rapid.T) {
		const count = 8
		file := coretest.File("X", root)
		definers := []*coretest.Loader{c.NewLoader(c.Loaders.Boot(), file), c.NewLoader(c.Loaders.Boot(), file)}
		var loaders []*coretest.Loader
		var group, settled [count]int
		for i := range count {
			loaders, group[i] = append(loaders, c.NewLoader(definers[i%2].Loader)), i
		}
		anyLoader := rapid.IntRange(0, count-1)
		t.Repeat(map[string]func(*rapid.T){
			"load": func(t *rapid.T) {
				i := anyLoader.Draw(t, "loader")
				allowed := settled[group[i]] == 0 || settled[group[i]] == i%2+1
				if _, err := loaders[i].Try("X"); (err == nil) != allowed || err != nil && !throw.Is(err, throw.Linkage) {
					t.Fatalf("loading gave %v", err)
				}
				if allowed {
					settled[group[i]] = i%2 + 1
				}
			},
			"constrain": func(t *rapid.T) {
				i, j := anyLoader.Draw(t, "a"), anyLoader.Draw(t, "b")
				descriptor := rapid.SampledFrom([]string{"LX;", "[[LX;", "(ILX;)V", "(Ljava/lang/String;)[LX;"}).Draw(t, "descriptor")
				a, b := group[i], group[j]
				allowed := settled[a] == 0 || settled[b] == 0 || settled[a] == settled[b]
				if name := c.Loaders.Constrain(descriptor, loaders[i].Loader, loaders[j].Loader); (name == "") != allowed {
					t.Fatalf("Constrain returned %q", name)
				}
				for k := range group {
					if allowed && group[k] == b {
						group[k], settled[a] = a, max(settled[a], settled[b])
					}
				}
			},
		})
	})
}

func defineModule(c *coretest.Core, l *coretest.Loader, name string) (*object.Module, error) {
	const class = "java/lang/Module"
	module, text := c.Instance(class), c.Hold(c.NewString(name))
	module.Get().SetObject(module.Class().FieldOffset(class, "name"), text.Get())
	module.Get().SetObject(module.Class().FieldOffset(class, "loader"), l.Object().Get())
	err := c.Loaders.DefineModule(module.Get(), false, "", []string{name})
	return c.Loaders.ModuleOf(module.Get()), err
}

func TestModuleAccess(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	l := c.NewLoader(c.Loaders.Boot(), coretest.File("Plain", root))
	modules := map[string]*object.Module{}
	for _, name := range []string{"lib", "app", "other"} {
		var err error
		modules[name], err = defineModule(c, l, name)
		c.Check(err)
		l.Add(coretest.File(name+"/C", root))
	}
	if _, err := defineModule(c, l, "lib"); !throw.Is(err, throw.IllegalState) {
		t.Errorf("a package in two modules gave %v", err)
	}
	lib := modules["lib"]
	expect := func(step string, want ...string) {
		t.Helper()
		for i, from := range []string{"app/C", "other/C", "Plain"} {
			denial := c.Loaders.Denial(l.Class(from), l.Class("[Llib/C;"))
			if (denial == "") != (want[i] == "") || !strings.Contains(denial, want[i]) {
				t.Errorf("%s, from %s: %q, want %q", step, from, denial, want[i])
			}
		}
	}
	const unread, unexported = "does not read", "does not export"
	expect("at first", unread, unread, unexported)
	c.Loaders.AddReads(modules["app"], lib)
	c.Loaders.AddReads(modules["other"], lib)
	c.Check(c.Loaders.Export(lib, "lib", modules["app"]))
	expect("after a qualified export", "", unexported, unexported)
	c.Check(c.Loaders.ExportToUnnamed(lib, "lib"))
	expect("after an export to unnamed modules", "", unexported, "")
	c.Check(c.Loaders.Export(lib, "lib", nil))
	expect("after an export to all", "", "", "")
	if err := c.Loaders.Export(lib, "app", nil); !strings.Contains(fmt.Sprint(err), "not found") {
		t.Errorf("exporting another module's package gave %v", err)
	}
}

func TestRepeatedFailuresKeepNoMetadata(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	l := c.NewLoader(c.Loaders.Boot(), coretest.File("Twice", root))
	l.Class("Twice")
	before := c.Heap().Arena().MetadataUsed()
	for range 1000 {
		for _, file := range []*classgen.Builder{coretest.File("Orphan", "Gone"), coretest.File("Twice", root)} {
			if _, err := c.Loaders.Define(c.Thread, loader.Request{Loader: l.Loader, Bytes: file.Bytes()}); !throw.Is(err, throw.Linkage) {
				t.Fatalf("%s gave %v", file.Name, err)
			}
		}
	}
	if after := c.Heap().Arena().MetadataUsed(); after != before {
		t.Errorf("metadata grew from %d to %d bytes", before, after)
	}
}
