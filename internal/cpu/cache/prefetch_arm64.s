#include "textflag.h"

TEXT ·Prefetch(SB), NOSPLIT, $0-8
	MOVD at+0(FP), R0
	PRFM (R0), PSTL1KEEP
	RET

TEXT ·PrefetchRange(SB), NOSPLIT, $0-16
	MOVD at+0(FP), R0
	MOVD size+8(FP), R1
next:
	PRFM (R0), PSTL1KEEP
	ADD  $64, R0
	SUBS $64, R1
	BGT  next
	RET

TEXT ·PrefetchEach(SB), NOSPLIT, $0-32
	MOVD base+0(FP), R0
	MOVD offsets_base+8(FP), R1
	MOVD offsets_len+16(FP), R2
next:
	CBZ    R2, done
	SUB    $1, R2
	MOVD.P 8(R1), R3
	ADD    R0, R3
	PRFM   (R3), PSTL1KEEP
	PRFM   32(R3), PSTL1KEEP
	B      next
done:
	RET
