package x86

import (
	"encoding/hex"
	"testing"
)

func TestVectorsWithTwoSources(t *testing.T) {
	c := newChecker(t)
	for name, op := range map[string]AVX{
		"VPADDB": Vpaddb, "VPADDW": Vpaddw, "VPADDD": Vpaddd, "VPADDQ": Vpaddq, "VPSUBB": Vpsubb, "VPSUBW": Vpsubw,
		"VPSUBD": Vpsubd, "VPSUBQ": Vpsubq, "VPMULLW": Vpmullw, "VPMULLD": Vpmulld, "VPMULDQ": Vpmuldq, "VPMULUDQ": Vpmuludq,
		"VPAND": Vpand, "VPOR": Vpor, "VPXOR": Vpxor, "VPMINSD": Vpminsd, "VPMAXSD": Vpmaxsd, "VPCMPEQD": Vpcmpeqd,
		"VPCMPEQQ": Vpcmpeqq, "VPCMPGTD": Vpcmpgtd, "VPCMPGTQ": Vpcmpgtq, "VPSLLVD": Vpsllvd, "VPSLLVQ": Vpsllvq,
		"VPSRLVD": Vpsrlvd, "VPSRLVQ": Vpsrlvq, "VPSRAVD": Vpsravd, "VPACKSSDW": Vpackssdw, "VPACKSSWB": Vpacksswb,
		"VADDPS": Vaddps, "VADDPD": Vaddpd, "VSUBPS": Vsubps, "VSUBPD": Vsubpd, "VMULPS": Vmulps, "VMULPD": Vmulpd,
		"VPMINSB": Vpminsb, "VPMINSW": Vpminsw, "VPMAXSB": Vpmaxsb, "VPMAXSW": Vpmaxsw, "VMINPS": Vminps, "VMINPD": Vminpd,
		"VPCMPEQB": Vpcmpeqb, "VPCMPEQW": Vpcmpeqw, "VPCMPGTB": Vpcmpgtb, "VPCMPGTW": Vpcmpgtw, "VPACKUSWB": Vpackuswb, "VPACKUSDW": Vpackusdw,
		"VDIVPS": Vdivps, "VDIVPD": Vdivpd, "VFMADD231PS": Vfmadd231ps, "VFMADD231PD": Vfmadd231pd,
	} {
		for _, x := range xmms {
			for _, rm := range floatPlaces {
				c.Vector(op, x, 15-x, rm)
				c.expect(name, arg{32, x}, arg{32, 15 - x}, arg{32, rm})
			}
		}
	}
	for _, x := range xmms {
		c.VectorCompare(Vcmpps, x, x^1, x^8, false)
		c.expect("VCMPPS", arg{32, x}, arg{32, x ^ 1}, arg{32, x ^ 8}, arg{S8, Imm(0)})
		c.VectorCompare(Vcmppd, x, x^1, x^8, true)
		c.expect("VCMPPD", arg{32, x}, arg{32, x ^ 1}, arg{32, x ^ 8}, arg{S8, Imm(0x1d)})
		c.VectorSelect(Vperm2i128, x, x^1, x^8, 3)
		c.expect("VPERM2I128", arg{32, x}, arg{32, x ^ 1}, arg{32, x ^ 8}, arg{S8, Imm(3)})
		c.VectorSelect(Vpblendd, x, x^1, x^8, 3)
		c.expect("VPBLENDD", arg{32, x}, arg{32, x ^ 1}, arg{32, x ^ 8}, arg{S8, Imm(3)})
		for name, op := range map[string]AVX{"VPSLLW": VpsllwBy, "VPSLLD": VpslldBy, "VPSLLQ": VpsllqBy, "VPSRLW": VpsrlwBy,
			"VPSRLD": VpsrldBy, "VPSRLQ": VpsrlqBy, "VPSRAW": VpsrawBy, "VPSRAD": VpsradBy} {
			c.Vector(op, x, x^1, x^8)
			c.expect(name, arg{32, x}, arg{32, x ^ 1}, arg{16, x ^ 8})
		}
		c.VectorBlend(x, x^1, x^8, 15-x)
		c.expect("VPBLENDVB", arg{32, x}, arg{32, 15 - x}, arg{32, x ^ 8}, arg{32, x ^ 1})
	}
}

func TestThreeOperands(t *testing.T) {
	c := newChecker(t)
	for _, x := range xmms {
		c.Scalar(Vaddps, S32, x, x^1, x^8)
		c.expect("VADDSS", arg{16, x}, arg{16, x ^ 1}, arg{16, x ^ 8})
		c.Scalar(Vdivps, S64, x, x^1, x^8)
		c.expect("VDIVSD", arg{16, x}, arg{16, x ^ 1}, arg{16, x ^ 8})
	}
	// Go's disassembler misreads BMI2. These bytes are the GNU assembler's.
	a := New(0)
	a.Shlx(S32, RAX, R9, RDX)
	a.Sarx(S64, R13, RBX, R8)
	a.Shrx(S64, RCX, RSI, RDI)
	a.RotateRight(S32, R11, RDX, 7)
	if got, want := hex.EncodeToString(a.Finish()), "c4c269f7c1c462baf7ebc4e2c3f7cec4637bf0da07"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestVectorsWithOneSource(t *testing.T) {
	c := newChecker(t)
	for _, in := range []struct {
		name     string
		op       AVX
		dst, src Size
	}{
		{"VMOVDQU", Vmovdqu, 32, 32}, {"VPABSD", Vpabsd, 32, 32}, {"VSQRTPS", Vsqrtps, 32, 32}, {"VSQRTPD", Vsqrtpd, 32, 32},
		{"VPMOVSXBW", Vpmovsxbw, 32, 0}, {"VPMOVSXBQ", Vpmovsxbq, 32, 0}, {"VPMOVSXWQ", Vpmovsxwq, 32, 0},
		{"VPMOVSXBD", Vpmovsxbd, 32, 0}, {"VPMOVSXWD", Vpmovsxwd, 32, 0}, {"VPMOVSXDQ", Vpmovsxdq, 32, 0},
		{"VPMOVZXBD", Vpmovzxbd, 32, 0}, {"VPMOVZXWD", Vpmovzxwd, 32, 0}, {"VCVTDQ2PS", Vcvtdq2ps, 32, 32},
		{"VCVTDQ2PD", Vcvtdq2pd, 32, 0}, {"VCVTPS2PD", Vcvtps2pd, 32, 0}, {"VCVTPD2PS", Vcvtpd2ps, 16, 32},
		{"VCVTTPS2DQ", Vcvttps2dq, 32, 32}, {"VCVTTPD2DQ", Vcvttpd2dq, 16, 32},
		{"VPBROADCASTB", Vpbroadcastb, 32, 0}, {"VPBROADCASTW", Vpbroadcastw, 32, 0},
		{"VPBROADCASTD", Vpbroadcastd, 32, 0}, {"VPBROADCASTQ", Vpbroadcastq, 32, 0},
	} {
		for _, x := range xmms {
			for _, rm := range floatPlaces {
				c.VectorUnary(in.op, x, rm)
				c.expect(in.name, arg{in.dst, x}, arg{in.src, rm})
			}
		}
	}
	for name, op := range map[string]AVX{
		"VPSHUFD": Vpshufd, "VPERMQ": Vpermq, "VROUNDPD": Vroundpd, "VPSLLW": Vpsllw, "VPSLLD": Vpslld, "VPSLLQ": Vpsllq,
		"VPSRLD": Vpsrld, "VPSRLQ": Vpsrlq, "VPSRAD": Vpsrad,
	} {
		for _, x := range xmms {
			c.VectorImmediate(op, x, 15-x, 9)
			c.expect(name, arg{32, x}, arg{32, 15 - x}, arg{S8, Imm(9)})
		}
	}
}

func TestVectorMoves(t *testing.T) {
	c := newChecker(t)
	for size, name := range map[Size]string{4: "VMOVD", 8: "VMOVQ", 16: "VMOVDQU", 32: "VMOVDQU"} {
		for _, x := range xmms {
			for _, at := range someAddresses {
				c.VectorLoad(int(size), x, at)
				c.expect(name, arg{size, x}, arg{size, at})
				c.VectorStore(int(size), at.(Address), x)
				c.expect(name, arg{size, at}, arg{size, x})
			}
			if size <= S64 {
				c.VectorLoad(int(size), x, Register(15-x))
				c.expect(name, arg{size, x}, arg{size, Register(15 - x)})
			}
		}
	}
}

// The bytes are those of the GNU assembler, for the same instructions with a V before their names.
func TestScalarsWithoutSSE(t *testing.T) {
	a := New(0)
	a.AvoidsSSE = true
	a.Movd(S32, X9, RAX)
	a.Movd(S64, R11, X2)
	a.Adds(S64, X10, X1)
	a.Cvtsi2s(S32, S64, X3, R8)
	a.Ucomis(S64, X0, X12)
	a.Movs(S32, At(R12, 8), X4)
	a.Cvtts2si(S32, S64, RCX, X5)
	a.Imul(S32, RAX, RCX) // which stays as it is
	const want = "c461796ec8c4c1f97ed3c4612b58d1c4c1e22ad8c4c1792ec4c4c17a11642408c4e17b2ccd0fafc1"
	if got := hex.EncodeToString(a.Code); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
