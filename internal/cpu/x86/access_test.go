package x86

import "testing"

func TestDecodeAccess(t *testing.T) {
	addresses := []Address{At(RAX, 0), At(RBP, 0), At(R12, 8), At(R13, 1000), Indexed(R10, R9, 8, 0), Indexed(RBP, RCX, 1, -70000)}
	for name, c := range map[string]struct {
		emit  func(*Assembler, Address)
		loads bool
	}{
		"load":       {func(a *Assembler, at Address) { a.Mov(S64, R11, at) }, true},
		"store":      {func(a *Assembler, at Address) { a.Mov(S8, at, RSI) }, false},
		"store 8":    {func(a *Assembler, at Address) { a.Mov(S8, at, Imm(1)) }, false},
		"store 16":   {func(a *Assembler, at Address) { a.Mov(S16, at, Imm(1000)) }, false},
		"store 64":   {func(a *Assembler, at Address) { a.Mov(S64, at, Imm(1)) }, false},
		"compare":    {func(a *Assembler, at Address) { a.Cmp(S32, at, Imm(1000)) }, false},
		"float":      {func(a *Assembler, at Address) { a.Movs(S64, XMM(9), at) }, false},
		"exchange":   {func(a *Assembler, at Address) { a.Xchg(S32, at, R8) }, false},
		"locked add": {func(a *Assembler, at Address) { a.Lock(); a.Xadd(S64, at, R8) }, false},
	} {
		for _, at := range addresses {
			a := New(0)
			c.emit(a, at)
			code := a.Finish()
			var padded [2 * MaxLength]byte
			copy(padded[:], code)
			if got := DecodeAccess(&padded); got.Length != len(code) || got.Loads != c.loads || c.loads && got.Target != R11 {
				t.Errorf("%s, %x: got %+v", name, code, got)
			}
		}
	}
	for code, want := range map[string]int{
		"\xf3\xa4":                     2, // rep movsb
		"\xc5\xfe\x6f\x46\x20":         5, // vmovdqu ymm0, [rsi+32]
		"\xc4\xe3\x7d\x38\x04\x0e\x01": 7, // vinserti128 ymm0, ymm0, [rsi+rcx], 1
		"\xf2\x48\x0f\x38\xf1\x06":     6, // crc32 rax, qword [rsi]
		"\xff\x20":                     0, // jmp [rax]
		"\x50":                         0, // push rax
		"\x48\x89\xc8":                 0, // mov rax, rcx
	} {
		var padded [2 * MaxLength]byte
		copy(padded[:], code)
		if got := DecodeAccess(&padded); got.Length != want {
			t.Errorf("%x: got length %d, want %d", code, got.Length, want)
		}
	}
}
