#include "textflag.h"

// IMPORT sets a Function.
#define IMPORT(variable, jump, function) \
	TEXT  jump<>(SB), NOSPLIT, $0-0;     \
	JMP   function(SB);                  \
	GLOBL variable(SB), RODATA, $8;      \
	DATA  variable(SB)/8, $jump<>(SB)

IMPORT(·ClockNanoseconds, to_clock_gettime_nsec_np, libc_clock_gettime_nsec_np)
IMPORT(·Confstr, to_confstr, libc_confstr)
IMPORT(·Disconnectx, to_disconnectx, libc_disconnectx)
IMPORT(·Fsetattrlist, to_fsetattrlist, libc_fsetattrlist)
IMPORT(·Futimens, to_futimens, libc_futimens)
IMPORT(·MachTimebaseInfo, to_mach_timebase_info, libc_mach_timebase_info)
IMPORT(·Mincore, to_mincore, libc_mincore)
IMPORT(·ProcPidinfo, to_proc_pidinfo, libc_proc_pidinfo)
IMPORT(·ProtectJITCode, to_pthread_jit_write_protect_np, libc_pthread_jit_write_protect_np)
IMPORT(·Recvfrom, to_recvfrom, libc_recvfrom)
IMPORT(·Sendto, to_sendto, libc_sendto)
IMPORT(·Sigaction, to_sigaction, libc_sigaction)
IMPORT(·InvalidateCode, to_sys_icache_invalidate, libc_sys_icache_invalidate)
IMPORT(·Waitid, to_waitid, libc_waitid)
