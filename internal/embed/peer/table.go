// Package peer lets Java call Go: functions as interfaces, subclasses and native methods, and readers and writers as streams.
//
// A Go value that Java holds is a peer. Java's side is an instance of a shell class, whose methods are native and whose
// field has the peer's number. A phantom reference tells when that instance has died, and then Go's side is dropped.
package peer

import (
	"fmt"
	"sync"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/embed/callpool"
	"github.com/bromovm/bromo/internal/embed/failure"
	"github.com/bromovm/bromo/internal/embed/peerclass"
	"github.com/bromovm/bromo/internal/embed/value"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/roots"
)

// Thread is a Java thread that is running.
type Thread = value.Thread

// Table holds the peers of one VM.
type Table struct {
	Space  *value.Space
	Errors *failure.Exporter
	Pool   *callpool.Pool

	exception *object.Class // bromo.GoException
	natives   sync.Map      // of nativeKey to *binding.Function
	shells    sync.Map      // of shellKey to *object.Class

	mu     sync.Mutex // never held across a safepoint
	byID   map[int64]*peer
	lastID int64
	pressure
}

type peer struct {
	value   any
	phantom roots.Root
}

// Start defines the classes that stand for Go, and reports whether it had to: a snapshot may have brought them.
func (p *Table) Start(e *binding.Env) (defined bool, err error) {
	const exception, caller = "bromo/GoException", "bromo/GoCaller"
	application := p.Space.Loader
	p.byID = map[int64]*peer{}
	base := e.Range()
	e.World.Events.Collected.Add(func(heap.Collection) { p.collected(base) })
	p.exception, e.HostClass = e.Loaders.Loaded(application, exception), e.Loaders.Loaded(application, caller)
	if e.HostClass != nil {
		return false, nil
	}
	define := func(name, super string) (*object.Class, error) {
		return e.Loaders.Define(e.Thread, loader.Request{Loader: application, Bytes: peerclass.Class{Name: name, Super: super}.Bytes(), Source: "Go"})
	}
	if p.exception, err = define(exception, "java/lang/RuntimeException"); err == nil {
		e.HostClass, err = define(caller, "java/lang/Object")
	}
	return true, err
}

func peerField(c *object.Class) object.Offset {
	return c.DeclaredField(peerclass.PeerField, "J").Offset
}

// Of returns the Go value of an instance of a shell class, or nil if it was made by other means than newPeer.
func (p *Table) Of(o object.Object) any {
	p.mu.Lock()
	defer p.mu.Unlock()
	if found := p.byID[object.Get[int64](o, peerField(o.Class()))]; found != nil {
		return found.value
	}
	return nil
}

// Clear drops the Go values of a VM that is closed.
func (p *Table) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.byID = nil
}

// newPeer makes the Java side of a Go value. It runs no constructor.
func (p *Table) newPeer(t *Thread, class *object.Class, value any) (object.Handle, error) {
	if err := t.Resolver.Initialize(t.Thread, class); err != nil {
		return object.Handle{}, err
	}
	if p.isPressed() {
		p.relieve(t)
	}
	instance, err := t.Keep(t.NewInstance(class))
	if err != nil {
		return instance, err
	}
	phantom, err := t.New("java/lang/ref/PhantomReference", "(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V", instance.Value(), object.Value{})
	if err != nil {
		return instance, err
	}
	made := &peer{value: value}
	p.Space.Roots.Set(&made.phantom, phantom.Get())

	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	p.byID[p.lastID] = made
	object.Set(instance.Get(), peerField(class), p.lastID)
	return instance, nil
}

func (p *peer) instance(base arena.Base) object.Object {
	return p.phantom.Get(base).Object(object.GlobalsOf(base).Offsets.Referent)
}

// CheckNone fails if Java holds a Go value. The heap has just been collected.
func (p *Table) CheckNone(t *Thread) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, held := range p.byID {
		return fmt.Errorf("Java holds a Go value, as a %s", held.instance(t.Range()).Class()) //nolint:staticcheck // a name
	}
	return nil
}

// shellKey names a shell class by the serial number of what it implements, and by its methods.
type shellKey struct {
	serial  uint32
	methods string
}

// shellOf returns a class that implements an interface, or extends a class, with a native for each of the methods.
// A new class gets its bodies from bind. It lives as long as its supertype.
func (p *Table) shellOf(t *Thread, super *object.Class, methods []peerclass.Method, bind func(index int) body) (*object.Class, error) {
	key := shellKey{serial: super.Serial}
	for _, m := range methods {
		key.methods += m.Name + m.Descriptor
	}
	if known, ok := p.shells.Load(key); ok {
		return known.(*object.Class), nil
	}
	// The class joins its supertype's package, which may be the only place where that is visible. The JDK's are closed.
	file, owner := peerclass.Class{Name: super.Name() + "$Go", Super: super.Name(), Methods: methods}, super.DefiningLoader()
	if super.Is(object.Trusted) {
		file.Name, owner = "bromo/Go"+super.Name()[len(super.Package())+1:], p.Space.Loader
	}
	if super.IsInterface() {
		file.Super, file.Interfaces = "java/lang/Object", []string{super.Name()}
	}
	class, err := t.Loaders.Define(t.Thread, loader.Request{Loader: owner, Bytes: file.Bytes(), Source: "Go", Hidden: true, Strong: true})
	if err != nil {
		return nil, err
	}
	for i, m := range methods {
		p.bindNative(class.DeclaredMethod(m.Name, m.Descriptor), bind(i))
	}
	p.shells.Store(key, class)
	return class, nil
}
