package ffi

// What Windows does in its own way. The names are documented for POSIX. A thread's keys are those of its fiber, which
// alone have destructors. A crash in C gets the report of Go's runtime.

import (
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const repeatsDestructors = false

type libraryCalls struct{}

func (c *libc) byName() map[string]*uintptr {
	return map[string]*uintptr{
		"malloc": &c.malloc, "free": &c.free, "memcpy": &c.memcpy, "_errno": &c.errnoLocation, "GetLastError": &c.lastError, "exit": &c.exit,
		"FlsAlloc": &c.keyCreate, "FlsGetValue": &c.getSpecific, "FlsSetValue": &c.setSpecific,
	}
}

func wayIntoGo(*clib.Runtime) uintptr { return clib.Callback(serve) }

func (*processState) settle(*clib.Runtime, cabi.Threads) error { return nil }

func (p *processState) createKey(key *uint32, destructor uintptr) error {
	if *key = uint32(callC(p.c.keyCreate, destructor)); int32(*key) < 0 {
		return errors.New("the process has no key left for its threads' values")
	}
	return nil
}

func describeCode(pc uintptr) string { return fmt.Sprintf("%#x", pc) }

func (b *Bridge) open(e *binding.Env, name, file string) (Library, error) {
	if err := b.start(e, name); err != nil {
		return 0, err
	}
	var handle uintptr
	var err error
	e.Blocking(func() { handle, err = clib.Load(file, e.Settings.JavaHome) })
	switch {
	case err == nil:
		return Library(handle), nil
	case errors.Is(err, windows.ERROR_MOD_NOT_FOUND) && filepath.IsAbs(file):
		return 0, throw.New(throw.UnsatisfiedLink, "%s: Can't find dependent libraries", name)
	default:
		return 0, throw.New(throw.UnsatisfiedLink, "%s: %s", name, host.Message(err))
	}
}

// Symbol is the address of a function or a variable of a library, or zero.
func (*Bridge) Symbol(e *binding.Env, l Library, name string) (address uintptr) {
	e.Blocking(func() { address = clib.Symbol(uintptr(l), name) })
	return address
}

// Release undoes Open.
func (*Bridge) Release(e *binding.Env, l Library) { e.Blocking(func() { clib.Release(uintptr(l)) }) }
