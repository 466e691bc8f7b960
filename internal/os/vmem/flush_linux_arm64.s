#include "textflag.h"

// LINES sets R4 to the size of a cache's lines, from its field in CTR_EL0, and R5 to the line that holds R0.
#define LINES(field) \
	UBFX $field, R2, $4, R3 \
	MOVD $4, R4             \
	LSL  R3, R4             \
	NEG  R4, R5             \
	AND  R0, R5

// The sequence of the Arm manual's section on concurrent modification and execution of instructions.
TEXT ·flush(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MRS  CTR_EL0, R2
	TBNZ $28, R2, cleaned // IDC: the data cache needs no cleaning
	LINES(16)

clean:
	DC  CVAU, R5
	ADD R4, R5
	CMP R1, R5
	BLO clean

cleaned:
	DSB  $0xb              // ish
	TBNZ $29, R2, coherent // DIC: nor the instruction cache any invalidation
	LINES(0)

invalidate:
	WORD $0xd50b7525 // ic ivau, x5
	ADD  R4, R5
	CMP  R1, R5
	BLO  invalidate
	DSB  $0xb

coherent:
	ISB $0xf
	RET
