#include "textflag.h"

TEXT ·crossCallAddress(SB), NOSPLIT, $0-8
	MOVD $crosscall2(SB), R0
	MOVD R0, ret+0(FP)
	RET

TEXT ·threadHooks(SB), NOSPLIT, $0-16
	MOVD $_cgo_bindm(SB), R0
	MOVD R0, bind+0(FP)
	MOVD _cgo_pthread_key_created(SB), R0
	MOVD R0, isBinding+8(FP)
	RET
