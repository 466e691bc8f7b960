//go:build linux || darwin

#include "go_asm.h"
#include "textflag.h"

#define INFO_CODE 8
#define CONTEXT_THREAD (signalContext_registers+const_threadPlace*8)

// FIND gets the signalContext of a ucontext_t.
#ifdef GOOS_darwin
#define FIND(context, to) MOVQ 48(context), to
#else
#define FIND(context, to) MOVQ context, to
#endif

// faultHandler(signal DI, info SI, context DX) follows C's convention.
TEXT faultHandler<>(SB), NOSPLIT|NOFRAME, $0
	CMPL INFO_CODE(SI), $0
	JLE  pass // sent by a process, not raised by an access
	FIND(DX, R8)
	MOVQ signalContext_pc(R8), AX
	SHRQ $32, AX
	CMPQ AX, $const_rangeCount
	JCC  pass
	LEAQ ·guarded(SB), CX
	CMPL (CX)(AX*4), $0
	JEQ  pass

	ADJSP $88
	MOVQ  BX, 16(SP)
	MOVQ  BP, 24(SP)
	MOVQ  R12, 32(SP)
	MOVQ  R13, 40(SP)
	MOVQ  R14, 48(SP)
	MOVQ  R15, 56(SP)
	MOVQ  DI, 64(SP)
	MOVQ  SI, 72(SP)
	MOVQ  DX, 80(SP)
	MOVQ  R8, 0(SP)
	CALL  ·skipAccess(SB)
	MOVB  8(SP), AX
	MOVQ  16(SP), BX
	MOVQ  24(SP), BP
	MOVQ  32(SP), R12
	MOVQ  40(SP), R13
	MOVQ  48(SP), R14
	MOVQ  56(SP), R15
	MOVQ  64(SP), DI
	MOVQ  72(SP), SI
	MOVQ  80(SP), DX
	ADJSP $-88
	TESTB AX, AX
	JEQ   pass

	FIND(DX, R8)
	MOVQ CONTEXT_THREAD(R8), AX
	MOVL $1, const_faultedOffset(AX)
	MOVQ $-1, const_limitOffset(AX)
	RET

pass:
	MOVL DI, DI
	LEAQ ·previousHandlers(SB), AX
	MOVQ (AX)(DI*8), AX
	JMP  AX

TEXT ·faultHandlerAddress(SB), NOSPLIT, $0-8
	LEAQ faultHandler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
