// Package ffi joins Java to C: JNI, and the natives under java.lang.foreign.
//
// Java reaches C through a native method like any other. Its Go half ties the thread to a system thread, makes it safe,
// and invokes a generated stub, which passes the arguments on from the Java frame (methods.go, downcalls.go). A thread
// that does so often skips the Go half (wrappers.go). C reaches Java through doors, which all lead to one Go function and
// from there to JavaCalls (process.go).
//
//	process       the doors and their tables, which outlive every VM because C may call at any time
//	systemThread  one of the process's threads that has run C for Java, or has called Java from C
//	Bridge        a VM's libraries and global references; C knows it as a JavaVM
//	env           a systemThread's dealings with one Bridge; C knows it as a JNIEnv
//
// A jobject is the address of a slot that the collector updates, a jmethodID that of an object.Method, and a jfieldID
// that of an object.Field. C holds addresses in Go's heap too, which does not move: process keeps all those alive.
//
// Reaches: Descriptors, Files, Stderr, Stdout.
package ffi

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Bridge is one VM's native code. It costs nothing until the VM loads a library.
type Bridge struct {
	// vm is nil until then.
	vm           atomic.Pointer[javaVM]
	services     *binding.Services
	firstLibrary string
	checked      bool // -Xcheck:jni
	closed       atomic.Bool

	strong, weak globalTable
	directBuffer atomic.Pointer[object.Class] // the interface, once it is loaded

	mu        sync.Mutex // guards what follows, and is never held across a safepoint
	envs      map[*env]bool
	stubs     map[string]uintptr // by what they do
	bodies    map[nativeCall]nativeBody
	downcalls map[string]*object.Method
	loans     map[uint64]loan // by their addresses, under -Xcheck:jni
}

// NewBridge gives a VM its Bridge, and binds the natives of java.lang.foreign.
func NewBridge(r *binding.Registry) *Bridge {
	b := &Bridge{}
	r.Foreign = b
	b.registerDowncalls(r)
	b.registerUpcalls(r)
	return b
}

// start readies the Bridge for a library. The VM may call C.
func (b *Bridge) start(e *binding.Env, library string) (err error) {
	if b.vm.Load() != nil {
		return nil
	}
	if e.Blocking(func() { err = process.start(e.Settings.C) }); err != nil {
		return throw.New(throw.UnsatisfiedLink, "%s: cannot call native code: %v", library, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.vm.Load() == nil {
		b.services, b.firstLibrary, b.checked = e.Services, library, e.Settings.Flags.IsOn("CheckJNICalls")
		b.envs, b.stubs, b.loans = map[*env]bool{}, map[string]uintptr{}, map[uint64]loan{}
		b.bodies, b.downcalls = map[nativeCall]nativeBody{}, map[string]*object.Method{}
		e.Host.Descriptors.AdmitStrangers()
		b.vm.Store(process.newJavaVM(b))
	}
	return nil
}

// FirstLibrary implements binding.Foreign.
func (b *Bridge) FirstLibrary() string {
	if b.vm.Load() == nil {
		return ""
	}
	return b.firstLibrary
}

// VisitRoots implements binding.Foreign.
func (b *Bridge) VisitRoots(v heap.Visitor) {
	b.strong.visit(v.Slot)
	b.mu.Lock()
	defer b.mu.Unlock()
	for x := range b.envs {
		x.visitRoots(v)
	}
}

// VisitWeakRoots implements binding.Foreign.
func (b *Bridge) VisitWeakRoots(v heap.Visitor) { b.weak.visit(v.Slot) }

// Sweep implements binding.Foreign.
func (b *Bridge) Sweep(alive func(object.Ref) bool) {
	b.weak.visit(func(slot *object.Ref) {
		if !alive(*slot) {
			*slot = 0
		}
	})
}

// Close implements binding.Foreign. The libraries stay loaded, since threads of their own may be running in them.
func (b *Bridge) Close() {
	b.closed.Store(true)
	vm := b.vm.Load()
	if vm == nil {
		return
	}
	vm.isDestroyed.Store(true)
	vm.bridge.Store(nil)
	b.mu.Lock()
	envs := slices.Collect(maps.Keys(b.envs))
	b.mu.Unlock()
	for _, x := range envs {
		x.evict()
	}
}

// Exit implements binding.Foreign.
func (b *Bridge) Exit(status int, wasHalted bool) {
	b.vm.Load().isDestroyed.Store(!wasHalted)
	b.closed.Store(true)
	b.services.Machine.Exit(status) // no Java thread may start on a library that is being taken apart
	runtime.LockOSThread()
	currentSystemThread().invoke(process.c.exit, uintptr(status))
}

// publish puts position-independent code in the VM's range.
func publish(e *binding.Env, emit func(*stubs.Generator)) (arena.Code, error) {
	g := &stubs.Generator{Assembler: masm.New(0, stubs.BlockLayout()), Globals: e.Globals}
	emit(g)
	code := g.Finish()
	at, err := e.Heap().Arena().ReserveCode(len(code))
	if err != nil {
		return 0, throw.New(throw.OutOfMemory, "%v", err)
	}
	return at, e.Heap().Arena().WriteCode(at, code)
}

// at views C's memory, or Go's by an address that C was given.
func at[T any, A uint64 | uintptr](address A) *T { return frame.At[T](frame.Address(address)) }

func addressOf[T any](p *T) uintptr { return uintptr(frame.AddressOf(p)) }

func sliceAt[T any](address uint64, length int) []T { return unsafe.Slice(at[T](address), length) }

// cString copies a text that ends with a zero byte. That of a null pointer is empty.
func cString[A uint64 | uintptr](address A) string {
	return strings.Clone(viewCString(uintptr(address)))
}

// viewCString is cString with no copy.
func viewCString(address uintptr) string {
	length := 0
	for address != 0 && *at[byte](address + uintptr(length)) != 0 {
		length++
	}
	return unsafe.String(at[byte](address), length)
}
