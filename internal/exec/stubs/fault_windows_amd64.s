#include "go_asm.h"
#include "textflag.h"

// Both functions take EXCEPTION_POINTERS in CX, and follow C's convention. They run on the Java stack, in its red zone.

#define ACCESS_VIOLATION 0xc0000005
#define IN_PAGE_ERROR 0xc0000006
#define CONTINUE_EXECUTION -1
#define CONTINUE_SEARCH 0
#define CONTEXT_THREAD (signalContext_registers+const_threadPlace*8)

// FIND leaves the signalContext in R8, or jumps to pass unless this is a bad access in a VM's code.
#define FIND \
	MOVQ 0(CX), AX \
	MOVL (AX), AX \
	SUBL $ACCESS_VIOLATION, AX \
	CMPL AX, $(IN_PAGE_ERROR-ACCESS_VIOLATION) \
	JHI  pass \
	MOVQ 8(CX), R8 \
	MOVQ signalContext_pc(R8), AX \
	SHRQ $32, AX \
	CMPQ AX, $const_rangeCount \
	JCC  pass \
	LEAQ ·guarded(SB), CX \
	CMPL (CX)(AX*4), $0 \
	JEQ  pass

TEXT faultHandler<>(SB), NOSPLIT|NOFRAME, $0
	FIND
	ADJSP  $248
	MOVQ   BX, 16(SP)
	MOVQ   BP, 24(SP)
	MOVQ   DI, 32(SP)
	MOVQ   SI, 40(SP)
	MOVQ   R12, 48(SP)
	MOVQ   R13, 56(SP)
	MOVQ   R14, 64(SP)
	MOVQ   R15, 72(SP)
	MOVQ   R8, 80(SP)
	MOVUPS X6, 88(SP)
	MOVUPS X7, 104(SP)
	MOVUPS X8, 120(SP)
	MOVUPS X9, 136(SP)
	MOVUPS X10, 152(SP)
	MOVUPS X11, 168(SP)
	MOVUPS X12, 184(SP)
	MOVUPS X13, 200(SP)
	MOVUPS X14, 216(SP)
	MOVUPS X15, 232(SP)
	MOVQ   R8, 0(SP)
	CALL   ·skipAccess(SB)
	MOVB   8(SP), AX
	MOVQ   16(SP), BX
	MOVQ   24(SP), BP
	MOVQ   32(SP), DI
	MOVQ   40(SP), SI
	MOVQ   48(SP), R12
	MOVQ   56(SP), R13
	MOVQ   64(SP), R14
	MOVQ   72(SP), R15
	MOVQ   80(SP), R8
	MOVUPS 88(SP), X6
	MOVUPS 104(SP), X7
	MOVUPS 120(SP), X8
	MOVUPS 136(SP), X9
	MOVUPS 152(SP), X10
	MOVUPS 168(SP), X11
	MOVUPS 184(SP), X12
	MOVUPS 200(SP), X13
	MOVUPS 216(SP), X14
	MOVUPS 232(SP), X15
	ADJSP  $-248
	TESTB  AX, AX
	JEQ    pass

	MOVQ CONTEXT_THREAD(R8), AX
	MOVL $1, const_faultedOffset(AX)
	MOVQ $-1, const_limitOffset(AX)
	MOVL $CONTINUE_EXECUTION, AX
	RET

pass:
	MOVL $CONTINUE_SEARCH, AX
	RET

TEXT continuer<>(SB), NOSPLIT|NOFRAME, $0
	FIND
	MOVQ CONTEXT_THREAD(R8), AX
	CMPL const_faultedOffset(AX), $0
	JEQ  pass
	MOVL $CONTINUE_EXECUTION, AX
	RET

pass:
	MOVL $CONTINUE_SEARCH, AX
	RET

TEXT ·faultHandlerAddress(SB), NOSPLIT, $0-8
	LEAQ faultHandler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·continuerAddress(SB), NOSPLIT, $0-8
	LEAQ continuer<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
