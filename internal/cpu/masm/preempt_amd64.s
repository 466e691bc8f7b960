#include "textflag.h"

// func readGoroutine() (g goroutine, sp uintptr)
TEXT ·readGoroutine(SB), NOSPLIT, $0-32
	MOVQ 0(R14), AX
	MOVQ AX, g_stackLow+0(FP)
	MOVQ 8(R14), AX
	MOVQ AX, g_stackHigh+8(FP)
	MOVQ 16(R14), AX
	MOVQ AX, g_stackGuard+16(FP)
	MOVQ SP, sp+24(FP)
	RET
