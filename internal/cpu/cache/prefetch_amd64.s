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

TEXT ·PrefetchEach(SB), NOSPLIT, $0-32
	MOVQ base+0(FP), AX
	MOVQ offsets_base+8(FP), BX
	MOVQ offsets_len+16(FP), CX
next:
	SUBQ $1, CX
	JLT  done
	MOVQ (BX), DX
	ADDQ $8, BX
	PREFETCHT0 (AX)(DX*1)
	PREFETCHT0 32(AX)(DX*1)
	JMP  next
done:
	RET
