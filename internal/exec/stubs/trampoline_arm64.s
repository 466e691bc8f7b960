#include "funcdata.h"
#include "textflag.h"
#include "go_asm.h"

// FIX sets the registers that generated code never does: Thread and Elements.
#define FIX(block) \
	MOVD block, R19                  \
	MOVD const_baseOffset(R19), R24  \
	ADD  $const_elementsOffset, R24

// Generated code never writes RSP or g, so Go sees an ordinary frame (masm/transition_arm64.go). The registers are
// those that the call stub names.
TEXT ·trampoline(SB), 0, $24-72
	NO_LOCAL_POINTERS
	MOVD wrapper+8(FP), R2
	MOVD result+16(FP), R1
	MOVD resultType+24(FP), R3
	MOVD method+32(FP), R7
	MOVD entry+40(FP), R4
	MOVD parameters+48(FP), R5
	MOVD count+56(FP), R6
	FIX(block+64(FP))
	MOVD g, R25
	MOVD const_callStubOffset(R19), R0
	CALL (R0)

	// The landing point: reached by the call stub's return, and by a jump for each runtime call.
	CBZ  R26, done
	MOVD t+0(FP), R0
	MOVD R0, 8(RSP)
	MOVD R26, 16(RSP)
	CALL ·serve(SB)
	MOVD 24(RSP), R0
	CBZ  R0, done
	FIX(block+64(FP))
	MOVD g, R25
	JMP  (R0)

done:
	RET

// reenter goes on with generated code until its next request. The address after its call is the landing point meanwhile.
TEXT ·reenter(SB), NOSPLIT, $8-32
	NO_LOCAL_POINTERS
	FIX(block+0(FP))
	MOVD resume+8(FP), R0
	MOVD goroutine+16(FP), R25
	CALL takeLanding<>(SB)
	MOVD R26, routine+24(FP)
	RET

TEXT takeLanding<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R30, const_landingOffset(R19)
	JMP  (R0)
