#include "textflag.h"

TEXT ·crossCallAddress(SB), NOSPLIT, $0-8
	LEAQ crosscall2(SB), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·threadHooks(SB), NOSPLIT, $0-16
	LEAQ _cgo_bindm(SB), AX
	MOVQ AX, bind+0(FP)
	MOVQ _cgo_pthread_key_created(SB), AX
	MOVQ AX, isBinding+8(FP)
	RET
