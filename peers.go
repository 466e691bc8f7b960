package bromo

// A Go value that Java holds is a peer. Java's side is an instance of a shell class, whose field has the peer's
// number. A phantom reference tells when that instance has died, and then Go's side is dropped.

import (
	"fmt"
	"sync"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/embed/peerclass"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/roots"
)

type peers struct {
	exception *object.Class // bromo.GoException

	mu      sync.Mutex // never held across a safepoint
	byID    map[int64]*peer
	lastID  int64
	sweptAt int64 // Java's count of collections
}

type peer struct {
	value   any
	phantom roots.Root
}

func peerField(c *object.Class) object.Offset {
	return c.DeclaredField(peerclass.PeerField, "J").Offset
}

// of returns the Go value of an instance of a shell class, or nil if it was made by other means than newPeer.
func (p *peers) of(o object.Object) any {
	p.mu.Lock()
	defer p.mu.Unlock()
	if found := p.byID[object.Get[int64](o, peerField(o.Class()))]; found != nil {
		return found.value
	}
	return nil
}

func (p *peers) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.byID = nil
}

// newPeer makes the Java side of a Go value. It runs no constructor.
func (vm *VM) newPeer(t *thread, class *object.Class, value any) (object.Handle, error) {
	if err := t.Resolver.Initialize(t.Thread, class); err != nil {
		return object.Handle{}, err
	}
	instance, err := t.Keep(t.NewInstance(class))
	if err != nil {
		return instance, err
	}
	phantom, err := t.New("java/lang/ref/PhantomReference", "(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V", instance.Value(), object.Value{})
	if err != nil {
		return instance, err
	}
	made, p := &peer{value: value}, &vm.peers
	vm.machine.Roots.Set(&made.phantom, phantom.Get())

	p.mu.Lock()
	defer p.mu.Unlock()
	if statistics := t.Heap().Statistics(); statistics.Young+statistics.Full != p.sweptAt {
		p.sweptAt = statistics.Young + statistics.Full
		for id, old := range p.byID {
			if old.phantom.Get(t.Range()).Object(t.Globals.Offsets.Referent).IsNull() {
				vm.machine.Roots.Release(&old.phantom)
				delete(p.byID, id)
			}
		}
	}
	p.lastID++
	p.byID[p.lastID] = made
	object.Set(instance.Get(), peerField(class), p.lastID)
	return instance, nil
}

// checkNone fails if Java holds a Go value. The heap has just been collected.
func (p *peers) checkNone(t *thread) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, held := range p.byID {
		if o := held.phantom.Get(t.Range()).Object(t.Globals.Offsets.Referent); !o.IsNull() {
			return fmt.Errorf("Java holds a Go value, as a %s", o.Class()) //nolint:staticcheck // a name
		}
	}
	return nil
}

// prepareLoader readies the application loader for calls from Go, unless the VM of a snapshot did.
func (vm *VM) prepareLoader(e *binding.Env) (err error) {
	const exception, caller = "bromo/GoException", "bromo/GoCaller"
	vm.peers.byID = map[int64]*peer{}
	if vm.peers.exception, e.HostClass = e.Loaders.Loaded(vm.loader, exception), e.Loaders.Loaded(vm.loader, caller); e.HostClass != nil {
		return nil
	}
	if err := openClassPath(e); err != nil {
		return err
	}
	define := func(name, super string) (*object.Class, error) {
		return e.Loaders.Define(e.Thread, loader.Request{Loader: vm.loader, Bytes: peerclass.Class{Name: name, Super: super}.Bytes(), Source: "Go"})
	}
	if vm.peers.exception, err = define(exception, "java/lang/RuntimeException"); err == nil {
		e.HostClass, err = define(caller, "java/lang/Object")
	}
	return err
}

// shellKey names a shell class by the serial number of what it implements, and by its methods.
type shellKey struct {
	serial  uint32
	methods string
}

// shellOf returns a class that implements an interface, or extends a class, with a native for each of the methods.
// A new class gets its bodies from bind. It lives as long as its supertype.
func (vm *VM) shellOf(t *thread, super *object.Class, methods []peerclass.Method, bind func(index int) body) (*object.Class, error) {
	key := shellKey{serial: super.Serial}
	for _, m := range methods {
		key.methods += m.Name + m.Descriptor
	}
	if known, ok := vm.shells.Load(key); ok {
		return known.(*object.Class), nil
	}
	// The class joins its supertype's package, which may be the only place where that is visible. The JDK's are closed.
	file, owner := peerclass.Class{Name: super.Name() + "$Go", Super: super.Name(), Methods: methods}, super.DefiningLoader()
	if super.Is(object.Trusted) {
		file.Name, owner = "bromo/Go"+super.Name()[len(super.Package())+1:], vm.loader
	}
	if super.IsInterface() {
		file.Super, file.Interfaces = "java/lang/Object", []string{super.Name()}
	}
	class, err := t.Loaders.Define(t.Thread, loader.Request{Loader: owner, Bytes: file.Bytes(), Source: "Go", Hidden: true, Strong: true})
	if err != nil {
		return nil, err
	}
	for i, m := range methods {
		vm.bindNative(class.DeclaredMethod(m.Name, m.Descriptor), bind(i))
	}
	vm.shells.Store(key, class)
	return class, nil
}
