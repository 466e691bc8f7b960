// Package coretest gives tests the layers of a VM below the interpreter: a range, a heap, threads, class loaders and
// the link resolver. No bytecode runs. Go stands in for the few Java methods that those layers call.
package coretest

import (
	"errors"
	"path/filepath"
	"sync"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// T is what testing.T and rapid.T have in common.
type T interface {
	Helper()
	Fatal(args ...any)
	Cleanup(func())
}

// Core is a VM without an interpreter. Its Thread is running, and belongs to the test's goroutine.
type Core struct {
	*thread.Thread
	Loaders  *loader.Registry
	Resolver *link.Resolver
	// Initializer, if set, stands for the <clinit> of every class that has one.
	Initializer func(t *thread.Thread, c *object.Class) error

	test    T
	others  sync.WaitGroup
	sources sync.Map // of a Loader's unnamed module's serial number to *Loader
}

// New makes a core that lasts until the test ends. Its heap verifies itself, and is 64 MiB unless config says.
func New(test T, config heap.Config) *Core {
	test.Helper()
	c := &Core{test: test}
	a, err := arena.New(0)
	c.Check(err)
	world := &thread.World{}
	h, err := host.New(host.Config{Memory: offheap.Region{Base: a.Start, Start: arena.OffHeapStart, End: arena.Size}})
	c.Check(err)
	test.Cleanup(func() {
		if c.Thread != nil {
			c.EnterSafe()
		}
		world.Abort(errors.New("the test has ended"))
		c.others.Wait()
		if world.Heap != nil {
			world.Heap.Close()
		}
		c.Check(errors.Join(h.Close(), world.Close(), a.Close()))
	})
	config.Verify = true
	if config.Max == 0 {
		config.Max = 64 << 20
	}
	world.Heap, err = heap.New(a, config, collectorView{world})
	c.Check(err)
	c.Loaders = loader.New(world.Heap, loader.Config{Image: c.openImage(h)})
	c.Resolver = link.New(c.Loaders)
	c.Loaders.Java, c.Resolver.Java = java{c}, java{c}
	c.Thread, err = world.Attach(thread.MinStackSize)
	c.Check(err)
	c.LeaveSafe()
	c.Check(c.Loaders.Bootstrap(c.Thread))
	c.Globals.JavaBase.Get().Open = true // in place of the exports that the module system would add
	c.ReleaseHandles(0)
	return c
}

func (c *Core) openImage(h *host.Host) *jimage.Image {
	home, err := javahome.Search()
	c.Check(err)
	at, size, err := h.Files.MapFile(filepath.Join(home, "lib", "modules"))
	c.Check(err)
	image, err := jimage.Open(h.Memory.Bytes(at, int(size)))
	c.Check(err)
	return image
}

type collectorView struct{ *thread.World }

func (collectorView) VisitWeakRoots(heap.Visitor, bool) {}

func (collectorView) Sweep(func(object.Ref) bool) {}

func (collectorView) Unload(*object.Loader) {}

func (collectorView) ReferencesPending() {}

// Check fails the test if there is an error.
func (c *Core) Check(err error) {
	c.test.Helper()
	if err != nil {
		c.test.Fatal(err)
	}
}

// Hold returns a handle of a new object, or fails the test.
func (c *Core) Hold(o object.Object, err error) object.Handle {
	c.test.Helper()
	c.Check(err)
	return c.Handle(o)
}

// Class loads a class of the JDK.
func (c *Core) Class(name string) *object.Class {
	c.test.Helper()
	class, err := c.Loaders.LoadBoot(c.Thread, name)
	c.Check(err)
	return class
}

// Instance allocates an instance of a class of the JDK, with no constructor.
func (c *Core) Instance(name string) object.Handle {
	c.test.Helper()
	return c.Hold(c.NewInstance(c.Class(name)))
}

// Collect runs a full collection.
func (c *Core) Collect() { c.StopTheWorld(c.Heap().Collect) }

// Scavenge allocates rubbish until there has been a collection, which is a young one unless the heap is short.
func (c *Core) Scavenge() {
	for before := c.Heap().Statistics(); c.Heap().Statistics() == before; {
		_, err := c.NewPrimitiveArray(classfile.Byte, 32<<10)
		c.Check(err)
	}
}

// Go runs body on a new running thread, which it returns.
func (c *Core) Go(body func(t *thread.Thread)) (t *thread.Thread) {
	var err error
	c.Blocking(func() { t, err = c.World.Attach(thread.MinStackSize) })
	c.Check(err)
	c.others.Go(func() {
		defer t.Detach()
		t.LeaveSafe()
		defer t.EnterSafe()
		body(t)
	})
	return t
}

// Join waits for the threads that Go started.
func (c *Core) Join() { c.Blocking(c.others.Wait) }

// File starts a public class file of the current version.
func File(name, super string, interfaces ...string) *classgen.Builder {
	b := classgen.New(classfile.Java25, name)
	b.Super, b.Interfaces = super, interfaces
	return b
}

// InterfaceFile is File for an interface.
func InterfaceFile(name string, interfaces ...string) *classgen.Builder {
	b := File(name, classgen.Object, interfaces...)
	b.Flags = classfile.Public | classfile.Interface | classfile.Abstract
	return b
}
