package arm64

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/arch/arm64/arm64asm"
)

// text is what Go's disassembler makes of some code.
func text(t *testing.T, emit func(*Assembler)) string {
	t.Helper()
	a := New(0)
	emit(a)
	var lines []string
	for word := range slices.Chunk(a.Finish(), InstructionSize) {
		inst, err := arm64asm.Decode(word)
		if err != nil {
			t.Fatalf("%x: %v", word, err)
		}
		lines = append(lines, strings.TrimSpace(arm64asm.GNUSyntax(inst)))
	}
	return strings.Join(lines, "; ")
}

type examples map[string]func(a *Assembler)

func (all examples) check(t *testing.T) {
	t.Helper()
	for want, emit := range all {
		if got := text(t, emit); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestIntegers(t *testing.T) {
	examples{
		"add x1, x2, x29":              func(a *Assembler) { a.Add(S64, X1, X2, X29) },
		"add w1, w2, w3, asr #31":      func(a *Assembler) { a.Add(S32, X1, X2, Shifted{X3, ASR, 31}) },
		"add x1, x2, #0xfff":           func(a *Assembler) { a.Add(S64, X1, X2, Imm(4095)) },
		"sub x1, x2, #0x3, lsl #12":    func(a *Assembler) { a.Add(S64, X1, X2, Imm(-3<<12)) },
		"sub w1, w2, #0x1":             func(a *Assembler) { a.Add(S32, X1, X2, Imm(math.MaxUint32)) },
		"adds x1, x2, x3":              func(a *Assembler) { a.Adds(S64, X1, X2, X3) },
		"adc x1, x2, xzr":              func(a *Assembler) { a.Adc(S64, X1, X2, ZR) },
		"mov x1, sp; mov sp, x2":       func(a *Assembler) { a.GetSP(X1); a.SetSP(X2) },
		"sub x1, x2, x3, lsl #3":       func(a *Assembler) { a.Sub(S64, X1, X2, Left(X3, 3)) },
		"subs w1, w2, #0x5":            func(a *Assembler) { a.Subs(S32, X1, X2, Imm(5)) },
		"cmp x1, x2":                   func(a *Assembler) { a.Cmp(S64, X1, X2) },
		"cmn w1, #0x1":                 func(a *Assembler) { a.Cmp(S32, X1, Imm(-1)) },
		"sbcs x1, x2, x3":              func(a *Assembler) { a.Sbcs(S64, X1, X2, X3) },
		"neg w1, w2":                   func(a *Assembler) { a.Neg(S32, X1, X2) },
		"and w1, w2, #0xff":            func(a *Assembler) { a.And(S32, X1, X2, Imm(255)) },
		"orr x1, x2, x3, lsr #7":       func(a *Assembler) { a.Orr(S64, X1, X2, Right(X3, 7)) },
		"eor w1, w2, w3":               func(a *Assembler) { a.Eor(S32, X1, X2, X3) },
		"tst w1, #0xf0000000":          func(a *Assembler) { a.Tst(S32, X1, Imm(-1<<28)) },
		"mvn x1, x2":                   func(a *Assembler) { a.Mvn(S64, X1, X2) },
		"mov w1, w30":                  func(a *Assembler) { a.Mov(S32, X1, LR) },
		"lsl w1, w2, #1":               func(a *Assembler) { a.Shift(LSL, S32, X1, X2, Imm(33)) },
		"lsr x1, x2, #63":              func(a *Assembler) { a.Shift(LSR, S64, X1, X2, Imm(-1)) },
		"asr w1, w2, #5":               func(a *Assembler) { a.Shift(ASR, S32, X1, X2, Imm(5)) },
		"ror x1, x2, #9":               func(a *Assembler) { a.Shift(ROR, S64, X1, X2, Imm(9)) },
		"asr x1, x2, x3":               func(a *Assembler) { a.Shift(ASR, S64, X1, X2, X3) },
		"ubfx x1, x2, #3, #40":         func(a *Assembler) { a.Ubfx(S64, X1, X2, 3, 40) },
		"uxth w1, w2":                  func(a *Assembler) { a.Uxt(S16, X1, X2) },
		"sxtb w1, w2; sxtw x1, w2":     func(a *Assembler) { a.Sxt(S32, S8, X1, X2); a.Sxt(S64, S32, X1, X2) },
		"madd w1, w2, w3, w4":          func(a *Assembler) { a.Madd(S32, X1, X2, X3, X4) },
		"msub x1, x2, x3, x4":          func(a *Assembler) { a.Msub(S64, X1, X2, X3, X4) },
		"mul x1, x2, x3":               func(a *Assembler) { a.Mul(S64, X1, X2, X3) },
		"smull x1, w2, w3":             func(a *Assembler) { a.Smull(X1, X2, X3) },
		"smulh x1, x2, x3":             func(a *Assembler) { a.Smulh(X1, X2, X3) },
		"umulh x1, x2, x3":             func(a *Assembler) { a.Umulh(X1, X2, X3) },
		"sdiv w1, w2, w3":              func(a *Assembler) { a.Sdiv(S32, X1, X2, X3) },
		"udiv x1, x2, x3":              func(a *Assembler) { a.Udiv(S64, X1, X2, X3) },
		"clz w1, w2; rbit x1, x2":      func(a *Assembler) { a.Clz(S32, X1, X2); a.Rbit(S64, X1, X2) },
		"rev w1, w2; rev x1, x2":       func(a *Assembler) { a.Rev(S32, X1, X2); a.Rev(S64, X1, X2) },
		"crc32cx w1, w2, x3":           func(a *Assembler) { a.Crc32(true, S64, X1, X2, X3) },
		"crc32b w1, w2, w3":            func(a *Assembler) { a.Crc32(false, S8, X1, X2, X3) },
		"csel x1, x2, x3, hi":          func(a *Assembler) { a.Csel(Above, S64, X1, X2, X3) },
		"cset w1, le; cneg w1, w2, lt": func(a *Assembler) { a.Cset(LessEqual, X1); a.Cneg(Less, S32, X1, X2) },
	}.check(t)
}

// Every pattern of bits that an instruction can carry is found, and comes back the same.
func TestBitPatterns(t *testing.T) {
	patterns := map[uint64]bool{}
	for element := 2; element <= 64; element *= 2 {
		for ones := 1; ones < element; ones++ {
			n := uint64(math.MaxUint64) / (math.MaxUint64 >> (64 - element)) * (1<<ones - 1)
			for turn := range element {
				patterns[bits.RotateLeft64(n, turn)] = true
			}
		}
	}
	for n := range patterns {
		if got := text(t, func(a *Assembler) { a.Eor(S64, X1, X2, Imm(n)) }); got != fmt.Sprintf("eor x1, x2, #%#x", n) {
			t.Fatalf("%#x: %s", n, got)
		}
		for bit := range 64 {
			if near := n ^ 1<<bit; FitsLogical(S64, Imm(near)) != patterns[near] {
				t.Fatalf("FitsLogical is wrong for %#x", near)
			}
		}
	}
}

func TestConstants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		size, want := S32<<random.IntN(2), uint64(0)
		for range 4 {
			want = want<<16 | []uint64{0, 0xffff, 0xff, random.Uint64N(1 << 16)}[random.IntN(4)]
		}
		listing, got := text(t, func(a *Assembler) { a.Mov(size, X1, Imm(want)) }), uint64(0)
		for line := range strings.SplitSeq(listing, "; ") {
			var op, register string
			var n, shift uint64
			_, _ = fmt.Sscanf(line, "%s %s #%v, lsl #%d", &op, &register, &n, &shift) // the shift is optional
			switch op {
			case "mov":
				got = n
			case "movk":
				got = got&^(0xffff<<shift) | n<<shift
			default:
				t.Fatalf("%#x: %s", want, listing)
			}
		}
		if unused := 64 - size.bits(); got != want<<unused>>unused || strings.Count(listing, ";")+1 != MovLength(size, Imm(want)) {
			t.Fatalf("%#x: %s", want, listing)
		}
	}
}

func TestMemory(t *testing.T) {
	examples{
		"ldr x1, [x2,#32760]":         func(a *Assembler) { a.Load(S64, X1, At(X2, 32760)) },
		"prfm pstl1keep, [x2,#5120]":  func(a *Assembler) { a.Prefetch(At(X2, 5120)) },
		"ldur w1, [x2,#-256]":         func(a *Assembler) { a.Load(S32, X1, At(X2, -256)) },
		"ldurh w1, [x2,#3]":           func(a *Assembler) { a.Load(S16, X1, At(X2, 3)) },
		"ldrb w1, [x2,x3]":            func(a *Assembler) { a.Load(S8, X1, Indexed(X2, X3, 1, 0)) },
		"ldr d1, [x2,x3,lsl #3]":      func(a *Assembler) { a.Load(S64, V1, Indexed(X2, X3, 8, 0)) },
		"ldr q31, [x2],#16":           func(a *Assembler) { a.Load(S128, V31, After(X2, 16)) },
		"ldr q1, [x2,#32]":            func(a *Assembler) { a.Load(S128, V1, At(X2, 32)) },
		"ldrsb w1, [x2]":              func(a *Assembler) { a.LoadSigned(S32, S8, X1, At(X2, 0)) },
		"ldrsw x1, [x2,x3,lsl #2]":    func(a *Assembler) { a.LoadSigned(S64, S32, X1, Indexed(X2, X3, 4, 0)) },
		"str xzr, [x20,#-8]!":         func(a *Assembler) { a.Store(S64, ZR, Before(X20, -8)) },
		"str s1, [x2,#4]":             func(a *Assembler) { a.Store(S32, V1, At(X2, 4)) },
		"stp x29, x30, [x20,#-16]!":   func(a *Assembler) { a.StorePair(S64, X29, LR, Before(X20, -16)) },
		"ldp w1, w2, [x3,#252]":       func(a *Assembler) { a.LoadPair(S32, X1, X2, At(X3, 252)) },
		"ldp q1, q2, [x3],#-1024":     func(a *Assembler) { a.LoadPair(S128, V1, V2, After(X3, -1024)) },
		"ldarh w1, [x2]":              func(a *Assembler) { a.Access(Ldar, S16, X1, X2) },
		"stlr x1, [x2]":               func(a *Assembler) { a.Access(Stlr, S64, X1, X2) },
		"ldaxr w1, [x2]":              func(a *Assembler) { a.Access(Ldaxr, S32, X1, X2) },
		"stlxr w3, x1, [x2]":          func(a *Assembler) { a.Atomic(Stlxr, S64, X3, X1, X2) },
		"dmb ishld; dmb ishst; isb":   func(a *Assembler) { a.Dmb(Loads); a.Dmb(Stores); a.Isb() },
		"dmb ish; nop; brk #0x0; ret": func(a *Assembler) { a.Dmb(Everything); a.Nop(); a.Brk(); a.Ret() },
	}.check(t)
}

// The disassembler does not know these. The words are those of Go's assembler.
func TestAtomics(t *testing.T) {
	for op, want := range map[Ordered]uint32{Casal: 0xc8e1fc62, Ldaddal: 0xf8e10062, Swpal: 0xf8e18062, Ldseta: 0xf8a13062} {
		a := New(0)
		a.Atomic(op, S64, X1, X2, X3)
		if got := binary.LittleEndian.Uint32(a.Finish()); got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
	}
}

func TestWhatAFaultWouldHaveWritten(t *testing.T) {
	for i, c := range []struct {
		emit          func(a *Assembler)
		first, second Register
		isAccess      bool
	}{
		{func(a *Assembler) { a.Load(S8, X1, Indexed(X2, X3, 1, 0)) }, X1, ZR, true},
		{func(a *Assembler) { a.LoadSigned(S64, S32, X1, At(X2, -1)) }, X1, ZR, true},
		{func(a *Assembler) { a.LoadPair(S64, X1, X4, At(X2, 0)) }, X1, X4, true},
		{func(a *Assembler) { a.Access(Ldar, S32, X1, X2) }, X1, ZR, true},
		{func(a *Assembler) { a.Access(Ldaxr, S32, X1, X2) }, X1, ZR, true},
		{func(a *Assembler) { a.Atomic(Stlxr, S32, X3, X1, X2) }, X3, ZR, true},
		{func(a *Assembler) { a.Atomic(Casal, S32, X3, X1, X2) }, X3, ZR, true},
		{func(a *Assembler) { a.Atomic(Ldaddal, S32, X3, X1, X2) }, X1, ZR, true},
		{func(a *Assembler) { a.Load(S64, V1, At(X2, 0)) }, ZR, ZR, true},
		{func(a *Assembler) { a.Store(S64, X1, At(X2, 1<<14)) }, ZR, ZR, true},
		{func(a *Assembler) { a.Store(S64, X1, Indexed(X2, X3, 8, 0)) }, ZR, ZR, true},
		{func(a *Assembler) { a.StorePair(S64, X1, X4, At(X2, 0)) }, ZR, ZR, true},
		{func(a *Assembler) { a.Access(Stlr, S32, X1, X2) }, ZR, ZR, true},
		{func(a *Assembler) { a.Add(S64, X1, X2, X3) }, ZR, ZR, false},
		{func(a *Assembler) { a.Br(X1) }, ZR, ZR, false},
	} {
		a := New(0)
		c.emit(a)
		if first, second, isAccess := Written(binary.LittleEndian.Uint32(a.Finish())); first != c.first || second != c.second || isAccess != c.isAccess {
			t.Errorf("case %d: %d, %d, %t", i, first, second, isAccess)
		}
	}
}

func TestBranches(t *testing.T) {
	examples{
		"b .+0x7fffffc":                     func(a *Assembler) { a.B(a.LabelAt(FarReach - 4)) },
		"nop; bl .+0xfffffffffffffffc":      func(a *Assembler) { l := a.Here(); a.Nop(); a.Bl(l) },
		"b.ge .+0xffffc":                    func(a *Assembler) { a.BIf(GreaterEqual, a.LabelAt(NearReach-4)) },
		"cbz w1, .+0x8; cbnz x2, .+0x4":     func(a *Assembler) { a.Cbz(S32, X1, a.LabelAt(8)); a.Cbnz(S64, X2, a.LabelAt(8)) },
		"tbz x1, #35, .+0x8":                func(a *Assembler) { a.Tbz(X1, 35, a.LabelAt(8)) },
		"adr xzr, .+0x8; br x1; blr x2":     func(a *Assembler) { a.Adr(ZR, a.LabelAt(8)); a.Br(X1); a.Blr(X2) },
		"ldr d1, .+0x10; ldr w2, .+0xc":     func(a *Assembler) { a.LoadLiteral(S64, V1, a.LabelAt(16)); a.LoadLiteral(S32, X2, a.LabelAt(16)) },
		"bl .+0xfffffffffffffff0; nop; nop": func(a *Assembler) { a.Nop(); a.Align(12); PutBl(a.Code, -16) },
	}.check(t)

	a := New(0)
	word := a.Here()
	a.Data32(77)
	a.Adr(ZR, word)
	if got := *(*uint32)(AdrTarget(unsafe.Pointer(&a.Finish()[4]))); got != 77 {
		t.Errorf("AdrTarget leads to %d", got)
	}
}

func TestFloats(t *testing.T) {
	all := examples{
		"fmadd d1, d2, d3, d4":           func(a *Assembler) { a.Fmadd(S64, V1, V2, V3, V4) },
		"fcmp s1, s2":                    func(a *Assembler) { a.Fcmp(S32, V1, V2) },
		"fcvt d1, s2; fcvt s1, d2":       func(a *Assembler) { a.Fcvt(S64, V1, V2); a.Fcvt(S32, V1, V2) },
		"scvtf s1, x2; fcvtzs w1, d2":    func(a *Assembler) { a.Scvtf(S32, S64, V1, X2); a.Fcvtzs(S32, S64, X1, V2) },
		"fmov d1, x2; fmov w1, s2":       func(a *Assembler) { a.FmovIn(S64, V1, X2); a.FmovOut(S32, X1, V2) },
		"movi v1.2d, #0x0":               func(a *Assembler) { a.FmovConstant(S64, V1, 0) },
		"mov v1.16b, v2.16b":             func(a *Assembler) { a.Vmov(V1, V2) },
		"dup v1.8h, w2":                  func(a *Assembler) { a.Dup(S16, V1, X2) },
		"dup v1.2d, v2.d[0]":             func(a *Assembler) { a.Dup(S64, V1, V2) },
		"ext v1.16b, v2.16b, v3.16b, #8": func(a *Assembler) { a.Ext(V1, V2, V3, 8) },
	}
	for name, op := range map[string]Scalar{"fadd": Fadd, "fsub": Fsub, "fmul": Fmul, "fdiv": Fdiv, "fmax": Fmax, "fmin": Fmin} {
		all[name+" d1, d2, d3"] = func(a *Assembler) { a.Float(op, S64, V1, V2, V3) }
	}
	for name, op := range map[string]Scalar{"fabs": Fabs, "fneg": Fneg, "fsqrt": Fsqrt, "frintn": Frintn, "frintp": Frintp, "frintm": Frintm} {
		all[name+" s1, s2"] = func(a *Assembler) { a.FloatUnary(op, S32, V1, V2) }
	}
	for _, f := range []float64{0.125, -1, 1.5, 2, 31} {
		all[fmt.Sprintf("fmov d1, #%.18e", f)] = func(a *Assembler) { a.FmovConstant(S64, V1, Imm(math.Float64bits(f))) }
		all[fmt.Sprintf("fmov s1, #%.18e", f)] = func(a *Assembler) { a.FmovConstant(S32, V1, Imm(int32(math.Float32bits(float32(f))))) }
	}
	all.check(t)
	for _, f := range []float64{0.0625, 32, 0.1, math.Copysign(0, -1), math.Inf(1)} {
		if FitsFloat(S64, Imm(math.Float64bits(f))) {
			t.Errorf("%v fits", f)
		}
	}
}

func TestLanes(t *testing.T) {
	all := examples{}
	binary := func(r Arrangement, operands string, ops map[string]SIMD) {
		for name, op := range ops {
			all[name+" "+operands] = func(a *Assembler) { a.Lanes(op, r, V1, V2, V3) }
		}
	}
	unary := func(r Arrangement, operands string, ops map[string]SIMD) {
		for name, op := range ops {
			all[name+" "+operands] = func(a *Assembler) { a.LanesUnary(op, r, V1, V2) }
		}
	}
	shifts := func(r Arrangement, operands string, ops map[string]SIMD) {
		for name, op := range ops {
			all[name+" "+operands+", #4"] = func(a *Assembler) { a.ShiftLanes(op, r, V1, V2, 4) }
		}
	}
	type ops = map[string]SIMD
	binary(All(S32), "v1.4s, v2.4s, v3.4s", ops{"add": Vadd, "sub": Vsub, "mul": Vmul, "mla": Vmla, "cmeq": Vcmeq, "cmgt": Vcmgt, "cmtst": Vcmtst,
		"smin": Vsmin, "smax": Vsmax, "sshl": Vsshl, "ushl": Vushl, "uzp1": Vuzp1, "fadd": Vfadd, "fsub": Vfsub, "sha1su0": Sha1su0, "sha256su1": Sha256su1})
	binary(All(S64), "v1.2d, v2.2d, v3.2d", ops{"add": Vadd, "fsub": Vfsub, "fmul": Vfmul, "fdiv": Vfdiv, "fmla": Vfmla, "fcmeq": Vfcmeq, "fcmge": Vfcmge})
	binary(All(S32), "v1.16b, v2.16b, v3.16b", ops{"and": Vand, "orr": Vorr, "eor": Veor, "bsl": Vbsl})
	binary(Low(S32), "v1.2d, v2.2s, v3.2s", ops{"smull": Vsmull, "umull": Vumull, "umlal": Vumlal})
	binary(All(S64), "v1.1q, v2.2d, v3.2d", ops{"pmull2": Vpmull})
	binary(All(S32), "q1, s2, v3.4s", ops{"sha1c": Sha1c, "sha1p": Sha1p, "sha1m": Sha1m})
	binary(All(S32), "q1, q2, v3.4s", ops{"sha256h": Sha256h, "sha256h2": Sha256h2})
	unary(All(S8), "v1.16b, v2.16b", ops{"cnt": Vcnt, "rev32": Vrev32, "rev64": Vrev64, "rbit": Vrbit, "aese": Aese, "aesd": Aesd, "aesmc": Aesmc, "aesimc": Aesimc})
	unary(All(S8), "v1.16b, v2.16b, #0", ops{"cmlt": Vcmltz})
	unary(All(S32), "v1.4s, v2.4s", ops{"abs": Vabs, "neg": Vneg, "scvtf": Vscvtf, "fcvtzs": Vfcvtzs, "sha1su1": Sha1su1, "sha256su0": Sha256su0})
	unary(All(S64), "v1.2d, v2.2d", ops{"fsqrt": Vfsqrt, "frintn": Vfrintn, "frintm": Vfrintm, "frintp": Vfrintp})
	unary(Low(S32), "v1.2s, v2.2d", ops{"xtn": Vxtn, "sqxtn": Vsqxtn})
	unary(All(S64), "v1.4s, v2.2d", ops{"fcvtn2": Vfcvtn})
	unary(Low(S64), "v1.2d, v2.2s", ops{"fcvtl": Vfcvtl})
	unary(All(S32), "s1, v2.4s", ops{"addv": Vaddv})
	unary(All(S16), "s1, v2.8h", ops{"uaddlv": Vuaddlv})
	unary(All(S32), "s1, s2", ops{"sha1h": Sha1h})
	shifts(All(S64), "v1.2d, v2.2d", ops{"shl": Vshl, "sshr": Vsshr, "ushr": Vushr})
	shifts(All(S8), "v1.8h, v2.16b", ops{"sshll2": Vsshll, "ushll2": Vushll})
	shifts(Low(S8), "v1.8b, v2.8h", ops{"shrn": Vshrn})
	all.check(t)
}

func TestImpossibleInstructionsPanic(t *testing.T) {
	for name, emit := range (examples{
		"a large constant":      func(a *Assembler) { a.Add(S64, X1, X2, Imm(4097)) },
		"the least constant":    func(a *Assembler) { a.Add(S64, X1, X2, Imm(math.MinInt64)) },
		"the stack pointer":     func(a *Assembler) { a.Add(S64, X1, ZR, Imm(1)) },
		"no pattern":            func(a *Assembler) { a.And(S32, X1, X2, Imm(5)) },
		"a far address":         func(a *Assembler) { a.Load(S64, X1, At(X2, -257)) },
		"an index of its own":   func(a *Assembler) { a.Load(S32, X1, Indexed(X2, X3, 8, 0)) },
		"an unaligned pair":     func(a *Assembler) { a.LoadPair(S64, X1, X2, At(X3, 4)) },
		"a far branch":          func(a *Assembler) { a.BIf(Equal, a.LabelAt(NearReach)) },
		"an unbound label":      func(a *Assembler) { a.B(a.NewLabel()) },
		"a right shift by zero": func(a *Assembler) { a.ShiftLanes(Vushr, All(S32), V1, V2, 0) },
	}) {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			a := New(0)
			emit(a)
			a.Finish()
		})
	}
}
