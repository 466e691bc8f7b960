//go:build !race

#include "textflag.h"

TEXT ·Release(SB), NOSPLIT, $0
	DMB $0xa // ishst
	RET

TEXT ·Full(SB), NOSPLIT, $0
	DMB $0xb // ish
	RET
