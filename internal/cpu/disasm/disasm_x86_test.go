//go:build !arm64

package disasm

import (
	"testing"

	"github.com/bromovm/bromo/internal/cpu/x86"
)

func TestDisassemble(t *testing.T) {
	a := x86.New(0x100)
	loop := a.Here()
	a.Dec(x86.S32, x86.RCX)
	a.Jcc(x86.NotEqual, loop)
	a.Call(a.LabelAt(0x40))
	names := map[uint32]string{0x100: "loop"}
	got := Disassemble(append(a.Finish(), 0x0f), 0x100, func(offset uint32) string { return names[offset] })
	const want = `loop:
  00000100  ffc9                    dec ecx
  00000102  75fc                    jnz loop
  00000104  e837ffffff              call 0x40
  00000109  0f                      .byte 0x0f
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
