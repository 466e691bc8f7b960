#include "textflag.h"

TEXT ·Prefetch(SB), NOSPLIT, $0-8
	MOVQ at+0(FP), AX
	PREFETCHT0 (AX)
	RET

TEXT ·PrefetchRange(SB), NOSPLIT, $0-16
	MOVQ at+0(FP), AX
	MOVQ size+8(FP), BX
next:
	PREFETCHT0 (AX)
	ADDQ $64, AX
	SUBQ $64, BX
	JGT  next
	RET
