package kernel

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ThreadTime is documented for Linux. Windows cannot be called where it is needed, so this is the time that has passed,
// which the system keeps at one address in every process.
//
//go:nosplit
//go:norace
//go:nocheckptr
func ThreadTime() time.Duration {
	const interruptTime, unit = 0x7ffe0008, 100
	return *(*time.Duration)(unsafe.Add(nil, interruptTime)) * unit
}

// counter is the system's fine clock. Go's own moves in steps of a millisecond or more here.
type counter struct {
	function         uintptr
	frequency, first int64
	started          time.Time
}

//go:nosplit
func (c *counter) read() (ticks int64) {
	_, _, _ = syscall.SyscallN(c.function, uintptr(unsafe.Pointer(&ticks))) // it cannot fail
	return ticks
}

var fineClock = sync.OnceValue(func() *counter {
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	c := &counter{function: kernel.NewProc("QueryPerformanceCounter").Addr()}
	_, _, _ = kernel.NewProc("QueryPerformanceFrequency").Call(uintptr(unsafe.Pointer(&c.frequency))) // it cannot fail
	c.first, c.started = c.read(), time.Now()
	return c
})

// Since is time.Since, as finely as the system can tell.
func Since(start time.Time) time.Duration {
	c := fineClock()
	ticks := c.read() - c.first
	return c.started.Sub(start) + time.Duration(ticks/c.frequency)*time.Second + time.Duration(ticks%c.frequency*int64(time.Second)/c.frequency)
}

// Now is time.Now, for measuring with Since.
func Now() time.Time {
	started := fineClock().started
	return started.Add(Since(started))
}
