package libc

import (
	"syscall"
	_ "unsafe" // for linkname
)

// Function is the address of code that jumps to a function. None of them may be variadic.
type Function uintptr

// The functions. The assembly sets them.
var (
	ClockNanoseconds, Confstr, Disconnectx, Fsetattrlist, Futimens, MachTimebaseInfo, Mincore Function
	ProcPidinfo, ProtectJITCode, Recvfrom, Sendto, Sigaction, InvalidateCode, Waitid          Function
)

//go:cgo_import_dynamic libc_clock_gettime_nsec_np clock_gettime_nsec_np "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_confstr confstr "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_disconnectx disconnectx "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_fsetattrlist fsetattrlist "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_futimens futimens "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_mach_timebase_info mach_timebase_info "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_mincore mincore "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_proc_pidinfo proc_pidinfo "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_pthread_jit_write_protect_np pthread_jit_write_protect_np "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_recvfrom recvfrom "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_sendto sendto "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_sigaction sigaction "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_sys_icache_invalidate sys_icache_invalidate "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_waitid waitid "/usr/lib/libSystem.B.dylib"

// Call calls a function that returns -1 when it fails, and no more than an int otherwise.
//
//go:uintptrescapes
func Call(f Function, args ...uintptr) (int, error) {
	var a [6]uintptr
	copy(a[:], args)
	result, _, errno := syscall6(uintptr(f), a[0], a[1], a[2], a[3], a[4], a[5])
	if errno != 0 {
		return -1, errno
	}
	return int(int32(result)), nil
}

// Quick calls a function that neither blocks nor fails, and takes no pointer to Go's memory. It may be called with no
// processor of Go's, where the stack cannot grow.
//
//go:nosplit
//go:norace
func Quick(f Function, first, second uintptr) uintptr {
	result, _, _ := rawSyscall(uintptr(f), first, second, 0)
	return result
}

// Package syscall keeps these two names for golang.org/x/sys/unix.

//go:linkname syscall6 syscall.syscall6
func syscall6(f, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err syscall.Errno)

//go:linkname rawSyscall syscall.rawSyscall
func rawSyscall(f, a1, a2, a3 uintptr) (r1, r2 uintptr, err syscall.Errno)
