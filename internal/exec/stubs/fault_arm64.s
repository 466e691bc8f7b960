//go:build linux || darwin

#include "go_asm.h"
#include "textflag.h"

#define INFO_CODE 8
#define CONTEXT_THREAD (signalContext_registers+19*8)

// FIND gets the signalContext of a ucontext_t.
#ifdef GOOS_darwin
#define FIND(context, to) MOVD 48(context), to
#else
#define FIND(context, to) MOVD context, to
#endif

// faultHandler(signal R0, info R1, context R2) follows C's convention. Go's assembler uses R27, which C keeps.
TEXT faultHandler<>(SB), NOSPLIT|NOFRAME, $0
	MOVW INFO_CODE(R1), R3
	CMP  $0, R3
	BLE  pass // sent by a process, not raised by an access
	FIND(R2, R5)
	MOVD signalContext_pc(R5), R3
	LSR  $32, R3
	MOVD $const_rangeCount, R4
	CMP  R4, R3
	BHS  pass
	MOVD $·guarded(SB), R4
	MOVW (R4)(R3<<2), R3
	CBZ  R3, pass

	SUB   $160, RSP
	STP   (R19, R20), 32(RSP)
	STP   (R21, R22), 48(RSP)
	STP   (R23, R24), 64(RSP)
	STP   (R25, R26), 80(RSP)
	STP   (R27, R29), 96(RSP)
	STP   (R30, R0), 112(RSP)
	STP   (R1, R2), 128(RSP)
	MOVD  R5, 144(RSP)
	MOVD  R5, 8(RSP)
	CALL  ·skipAccess(SB)
	MOVBU 16(RSP), R3
	LDP   32(RSP), (R19, R20)
	LDP   48(RSP), (R21, R22)
	LDP   64(RSP), (R23, R24)
	LDP   80(RSP), (R25, R26)
	LDP   96(RSP), (R27, R29)
	LDP   112(RSP), (R30, R0)
	LDP   128(RSP), (R1, R2)
	MOVD  144(RSP), R5
	ADD   $160, RSP
	CBZ   R3, pass

	MOVD CONTEXT_THREAD(R5), R3
	MOVD $1, R4
	MOVW R4, const_faultedOffset(R3)
	MOVD $-1, R4
	MOVD R4, const_limitOffset(R3)
	RET

pass:
	MOVWU R0, R3
	MOVD  $·previousHandlers(SB), R4
	MOVD  (R4)(R3<<3), R3
	JMP   (R3)

TEXT ·faultHandlerAddress(SB), NOSPLIT, $0-8
	MOVD $faultHandler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
