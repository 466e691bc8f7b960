package x86

import (
	"fmt"
	"testing"
)

func TestPacked(t *testing.T) {
	c := newChecker(t)
	binary := map[string]Packed{
		"PADDD": Paddd, "PADDUSW": Paddusw, "PAND": Pand, "POR": Por, "PXOR": Pxor, "PCMPEQB": Pcmpeqb, "PCMPEQW": Pcmpeqw,
		"PACKUSWB": Packuswb, "PUNPCKLBW": Punpcklbw, "PUNPCKHBW": Punpckhbw, "PUNPCKLQDQ": Punpcklqdq,
		"PUNPCKHQDQ": Punpckhqdq, "PSHUFB": Pshufb, "PMULLD": Pmulld,
		"PADDB": Paddb, "PADDQ": Paddq, "PMULLW": Pmullw, "PCMPGTB": Pcmpgtb,
	}
	unary := map[string]Packed{
		"MOVDQA": Movdqa, "PMOVSXBD": Pmovsxbd, "PMOVSXWD": Pmovsxwd, "PMOVZXBD": Pmovzxbd, "PMOVZXWD": Pmovzxwd,
	}
	broadcasts := map[string]Packed{"B": Pbroadcastb, "W": Pbroadcastw, "D": Pbroadcastd, "Q": Pbroadcastq}
	for _, x := range xmms {
		for _, rm := range floatPlaces {
			for name, op := range binary {
				c.Packed(op, x, rm)
				c.expect(name, arg{16, x}, arg{16, rm})
				c.Wide(op, x, 15-x, rm)
				c.expect("V"+name, arg{32, x}, arg{32, 15 - x}, arg{32, rm})
			}
			for name, op := range unary {
				c.Packed(op, x, rm)
				c.expect(name, arg{16, x}, arg{0, rm})
				if op != Movdqa {
					c.WideUnary(op, x, rm)
					c.expect("V"+name, arg{32, x}, arg{0, rm})
				}
			}
			for suffix, op := range broadcasts {
				c.WideUnary(op, x, rm)
				c.expect("VPBROADCAST"+suffix, arg{32, x}, arg{0, rm})
			}
			for name, op := range map[string]Packed{"PSHUFD": Pshufd, "PALIGNR": Palignr} {
				c.PackedSelect(op, x, rm, 27)
				c.expect(name, arg{16, x}, arg{16, rm}, arg{S8, Imm(27)})
			}
			c.WideMove(x, rm)
			c.expect("VMOVDQU", arg{32, x}, arg{32, rm})
			c.WideMove(rm, x)
			c.expect("VMOVDQU", arg{32, rm}, arg{32, x})
		}
		for _, r := range registers {
			c.Pmovmskb(r, x)
			c.expect("PMOVMSKB", arg{S32, r}, arg{16, x})
			c.WideMask(r, x)
			c.expect("VPMOVMSKB", arg{S32, r}, arg{32, x})
			c.WideUpperHalf(XMM(r), x)
			c.expect("VEXTRACTI128", arg{16, XMM(r)}, arg{32, x}, arg{S8, Imm(1)})
		}
	}
	c.Vzeroupper()
	c.expect("VZEROUPPER")
}

// The decoder does not know these.
func TestSHABytes(t *testing.T) {
	for op, want := range map[Packed]string{
		Sha1rnds4: "440f3accca", Sha1nexte: "440f38c8ca", Sha1msg1: "440f38c9ca", Sha1msg2: "440f38caca",
		Sha256rnds2: "440f38cbca", Sha256msg1: "440f38ccca", Sha256msg2: "440f38cdca",
	} {
		a := New(0)
		a.Packed(op, X9, X2)
		if got := fmt.Sprintf("%x", a.Finish()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
