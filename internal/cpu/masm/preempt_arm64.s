#include "textflag.h"

// func readGoroutine() (g goroutine, sp uintptr)
TEXT ·readGoroutine(SB), NOSPLIT, $0-32
	MOVD 0(g), R0
	MOVD R0, g_stackLow+0(FP)
	MOVD 8(g), R0
	MOVD R0, g_stackHigh+8(FP)
	MOVD 16(g), R0
	MOVD R0, g_stackGuard+16(FP)
	MOVD RSP, R0
	MOVD R0, sp+24(FP)
	RET
