//go:build !windows

package ffi

// What POSIX systems do in their own way: loading libraries, and telling of threads that end or crash.

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/signals"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// The flags of dlopen.
const bindLazily, bindGlobally = 1, 0x100

// repeatsDestructors says that a key which is set again while its thread ends has its destructor called again.
const repeatsDestructors = true

// libraryCalls holds the addresses of the system's functions for libraries.
type libraryCalls struct{ dlopen, dlclose, dlsym, dlerror, dladdr uintptr }

// byName tells where the address of each function goes.
func (c *libc) byName() map[string]*uintptr {
	return map[string]*uintptr{
		"dlopen": &c.dlopen, "dlclose": &c.dlclose, "dlsym": &c.dlsym, "dlerror": &c.dlerror, "dladdr": &c.dladdr,
		"malloc": &c.malloc, "free": &c.free, "memcpy": &c.memcpy, "__errno_location": &c.errnoLocation, "exit": &c.exit,
		"pthread_key_create": &c.keyCreate, "pthread_getspecific": &c.getSpecific, "pthread_setspecific": &c.setSpecific,
	}
}

// wayIntoGo is the CrossCall of the thunk.
func wayIntoGo(c *clib.Runtime) uintptr { return c.CrossCall }

// settle follows the making of the doors.
func (p *processState) settle(c *clib.Runtime, threads cabi.Threads) error {
	crash := cabi.CrashHandler{Threads: threads, Door: p.doors[doorCrash], Previous: addressOf(&p.crashHandlers)}
	if err := errors.Join(p.keepGoroutines(c), signals.InterceptCrashes(p.emit(crash.Emit), &p.crashHandlers)); err != nil {
		return err
	}
	p.standInForHotSpot()
	return nil
}

func (p *processState) createKey(key *uint32, destructor uintptr) error {
	if status := int32(callC(p.c.keyCreate, addressOf(key), destructor)); status != 0 {
		return fmt.Errorf("pthread_key_create fails with error %d", status)
	}
	return nil
}

// keepGoroutines lets a thread of C's keep the goroutine that it borrows for its first callback, as it does in a program
// that exports functions with cgo. Borrowing one each time would take a hundred times as long as the callback.
func (p *processState) keepGoroutines(c *clib.Runtime) error {
	if atomic.LoadUintptr(c.IsBinding) != 0 {
		return nil
	}
	r := cabi.LeafRegisters()
	// withConstant makes a function of one argument that calls another with that argument second.
	withConstant := func(function uintptr, first uint32) uintptr {
		return p.emit(func(a *masm.Assembler) {
			a.Move(masm.S64, r.Arguments[1], r.Arguments[0])
			a.Move(masm.S32, r.Arguments[0], masm.Imm(first))
			a.Move(masm.S64, r.Temp, masm.Imm(function))
			a.JumpTo(r.Temp)
		})
	}
	if err := p.createKey(&p.goroutineKey, withConstant(c.CrossCall, 0)); err != nil { // with no function, it gives the goroutine back
		return err
	}
	atomic.StoreUintptr(c.Bind, withConstant(p.c.setSpecific, p.goroutineKey))
	atomic.StoreUintptr(c.IsBinding, 1)
	return nil
}

// describeCode names the library and the function that hold an address.
func describeCode(pc uintptr) string {
	info := new(struct{ path, base, symbol, start uintptr }) // Dl_info
	var pinner runtime.Pinner
	pinner.Pin(info)
	defer pinner.Unpin()
	if int32(callC(process.c.dladdr, pc, addressOf(info))) == 0 {
		return "no library"
	}
	place := fmt.Sprintf("%s+%#x", process.originalOf(cString(info.path)), pc-info.base)
	if info.symbol != 0 {
		place += fmt.Sprintf(" (%s+%#x)", cString(info.symbol), pc-info.start)
	}
	return place
}

// originalOf gives the name by which the user knows a library that may lie in memory.
func (p *processState) originalOf(path string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, file := range p.files {
		if file.Path() == path {
			return file.Known
		}
	}
	return path
}

// standInForHotSpot loads a library that passes for libjvm.so. If it cannot, the loader names what a library then lacks.
func (p *processState) standInForHotSpot() {
	image := clib.StandIn(cabi.Machine, "libjvm.so", "SUNWprivate_1.1", map[string]uintptr{
		"JNI_GetCreatedJavaVMs": p.doors[doorGetCreatedJavaVMs], "JNI_CreateJavaVM": p.doors[doorCreateJavaVM],
		"JNI_GetDefaultJavaVMInitArgs": p.doors[doorGetDefaultArguments]})
	if file, err := clib.NewMemoryFile("libjvm.so", image); err == nil {
		p.files = append(p.files, file)
		withCString(file.Path(), func(path uintptr) uintptr { return callC(p.c.dlopen, path, bindLazily|bindGlobally) })
	}
}

// open takes the name that the user knows, and that which the system does.
func (b *Bridge) open(e *binding.Env, name, file string) (Library, error) {
	var machine uint16
	var err error
	if path.IsAbs(file) {
		e.Blocking(func() { machine, err = clib.Inspect(file) })
	}
	if err != nil {
		return 0, throw.New(throw.UnsatisfiedLink, "%s: %[1]s: %v", name, err)
	}
	if err := b.start(e, name); err != nil {
		return 0, err
	}
	x := b.envOf(e)
	visit := x.begin() // the library's initializers may find the VM, and call it
	handle := withCString(file, func(file uintptr) uintptr { return x.invoke(process.c.dlopen, file, bindLazily) })
	if err := x.end(visit); handle != 0 || err != nil {
		return Library(handle), err
	}
	reason := strings.ReplaceAll(cString(callC(process.c.dlerror)), file, name)
	if machine != 0 && machine != cabi.Machine {
		reason += fmt.Sprintf(" (Possible cause: can't load %s .so on a %s platform)", clib.MachineName(machine), clib.MachineName(cabi.Machine))
	}
	return 0, throw.New(throw.UnsatisfiedLink, "%s: %s", name, reason)
}

// Symbol is the address of a function or a variable of a library or of one that it needs, or zero.
func (b *Bridge) Symbol(e *binding.Env, l Library, name string) uintptr {
	x := b.envOf(e)
	return withCString(name, func(name uintptr) uintptr { return x.invoke(process.c.dlsym, uintptr(l), name) })
}

// Release undoes Open.
func (b *Bridge) Release(e *binding.Env, l Library) { b.envOf(e).invoke(process.c.dlclose, uintptr(l)) }

// withCString lends a text to a function of C's.
func withCString(text string, use func(uintptr) uintptr) uintptr {
	var pinner runtime.Pinner // which also keeps it off the stack
	defer pinner.Unpin()
	terminated := unsafe.SliceData(append([]byte(text), 0))
	pinner.Pin(terminated)
	return use(addressOf(terminated))
}
