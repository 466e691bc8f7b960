#include "funcdata.h"
#include "textflag.h"
#include "go_asm.h"

// The trampoline never writes SP, so Go sees an ordinary frame: generated code switches stacks itself
// (masm/transition_x86.go). The registers are those that the call stub names.
TEXT ·trampoline(SB), 0, $24-72
	NO_LOCAL_POINTERS
	MOVQ wrapper+8(FP), DI
	MOVQ result+16(FP), SI
	MOVQ resultType+24(FP), DX
	MOVQ method+32(FP), BX
	MOVQ entry+40(FP), CX
	MOVQ parameters+48(FP), R8
	MOVQ count+56(FP), R9
	MOVQ block+64(FP), R15
	MOVQ const_callStubOffset(R15), AX
	CALL AX

	// The landing point: reached by the call stub's return, and by a jump for each runtime call.
	TESTQ R10, R10
	JEQ   done
	MOVQ  t+0(FP), AX
	MOVQ  AX, 0(SP)
	MOVQ  R10, 8(SP)
	CALL  ·serve(SB)
	MOVQ  16(SP), AX
	TESTQ AX, AX
	JEQ   done
	MOVQ  block+64(FP), R15
	JMP   AX

done:
	RET

// reenter goes on with generated code until its next request. The address after its call is the landing point meanwhile.
TEXT ·reenter(SB), NOSPLIT, $8-32
	NO_LOCAL_POINTERS
	MOVQ block+0(FP), R15
	MOVQ resume+8(FP), AX
	MOVQ goroutine+16(FP), R14
	CALL takeLanding<>(SB)
	MOVQ R10, routine+24(FP)
	RET

TEXT takeLanding<>(SB), NOSPLIT|NOFRAME, $0
	POPQ const_landingOffset(R15)
	JMP  AX
