package bytecode

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"testing"
)

func TestOpcodeValues(t *testing.T) {
	for value, want := range map[Op]string{
		0x10: "bipush", 0x2a: "aload_0", 0x4f: "iastore", 0x5f: "swap", 0x84: "iinc", 0x94: "lcmp",
		0xa7: "goto", 0xb6: "invokevirtual", 0xc4: "wide", 0xc9: "jsr_w", 0xca: "opcode(202)",
	} {
		if got := value.String(); got != want {
			t.Errorf("%#x is %s, want %s", uint8(value), got, want)
		}
	}
}

func TestDecodeNormalizes(t *testing.T) {
	for _, c := range []struct {
		code []byte
		want Instruction
	}{
		{[]byte{byte(IconstM1)}, Instruction{Op: Sipush, Value: -1}},
		{[]byte{byte(Bipush), 0x80}, Instruction{Op: Sipush, Value: -128}},
		{[]byte{byte(Dload3)}, Instruction{Op: Dload, Index: 3}},
		{[]byte{byte(Astore2)}, Instruction{Op: Astore, Index: 2}},
		{[]byte{byte(LdcW), 1, 2}, Instruction{Op: Ldc, Index: 258}},
		{[]byte{byte(Ldc2W), 1, 2}, Instruction{Op: Ldc2W, Index: 258}},
		{[]byte{byte(Iinc), 200, 0xff}, Instruction{Op: Iinc, Index: 200, Value: -1}},
		{[]byte{byte(Wide), byte(Iinc), 1, 0, 0xfe, 0}, Instruction{Op: Iinc, Index: 256, Value: -512}},
		{[]byte{byte(Wide), byte(Ret), 1, 0}, Instruction{Op: Ret, Index: 256}},
		{[]byte{byte(Ifnull), 0xff, 0xff}, Instruction{Op: Ifnull, Target: 0}},
		{[]byte{byte(JsrW), 0, 1, 0, 0}, Instruction{Op: Jsr, Target: 65537}},
		{[]byte{byte(Multianewarray), 0, 7, 200}, Instruction{Op: Multianewarray, Index: 7, Value: 200}},
	} {
		code := append([]byte{byte(Nop)}, c.code...)
		c.want.BCI, c.want.Next = 1, len(code)
		if got, err := Decode(code, 1); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%x: got %+v, %v; want %+v", c.code, got, err, c.want)
		}
		if _, err := Decode(code[:len(code)-1], 1); !errors.Is(err, ErrTruncated) {
			t.Errorf("%x cut short: %v", c.code, err)
		}
	}
}

// switchAt1 encodes a switch after a nop.
func switchAt1(op Op, words ...int32) []byte {
	code := []byte{byte(Nop), byte(op), 0, 0}
	for _, w := range words {
		code = append(code, byte(w>>24), byte(w>>16), byte(w>>8), byte(w))
	}
	return code
}

func TestSwitches(t *testing.T) {
	for _, code := range [][]byte{switchAt1(Tableswitch, 9, -1, 0, 19, 29), switchAt1(Lookupswitch, 9, 2, -1, 19, 0, 29)} {
		in, err := Decode(code, 1)
		if err != nil || in.Next != len(code) || in.CaseCount() != 2 ||
			!maps.Equal(maps.Collect(in.Cases()), map[int32]int{-1: 20, 0: 30}) ||
			!slices.Equal(slices.Collect(in.Targets()), []int{10, 20, 30}) {
			t.Errorf("%v: got %+v, %v", in.Op, in, err)
		}
		if n := testing.AllocsPerRun(10, func() { in, _ = Decode(code, 1) }); n != 0 {
			t.Errorf("%v: %v allocations", in.Op, n)
		}
	}
}

func TestMalformedInstructions(t *testing.T) {
	for _, c := range []struct {
		code []byte
		want error
	}{
		{[]byte{0, 0xca}, ErrOpcode},
		{[]byte{0, byte(Wide), byte(Iadd), 0, 0}, ErrWide},
		{switchAt1(Tableswitch, 0, 1, 0), ErrSwitch},
		{switchAt1(Tableswitch, 0, -1<<31, 1<<31-1), ErrTruncated},
		{switchAt1(Lookupswitch, 0, -1), ErrSwitch},
	} {
		if _, err := Decode(c.code, 1); !errors.Is(err, c.want) {
			t.Errorf("%x: got %v, want %v", c.code, err, c.want)
		}
	}
}
