package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
)

func TestAsmNamesOffsetsAndTargets(t *testing.T) {
	expect(t, "asm call-stub", "call stub:", "; thread.Landing", "; frame's call wrapper", "; frame's thread", "L1: push", "jnz L1", "; frame's result type")
	expect(t, "asm entry-plain", "; method.Calls", "; thread.Limit", "; frame's method", "; method.Threaded.Start", "; routine hotmethod\n call <CallVM>")
	expect(t, "asm iadd", "void: ", "word: ", " add e", "; dispatch, in state word")
	expect(t, "asm invokevirtual", "; routine resolve", "call virtual word:", "; object's class", "; class.vtable", "; method.Entry")
	expect(t, "asm", "call stub\n", "entry: native\n", "iload; iload; iadd\n")
	expect(t, "asm Shown.outer -- -XX:CompileCommand=dontinline,Shown.add -cp classes Shown hot",
		"Shown.outer(IJ)I:", "entry: push rbp", "Shown.add", "; at Shown.outer:")
	expectErrors(t, map[string]string{
		"asm iad":                                  "Near names: iadd",
		"asm First.add -- -cp classes First":       "never compiled",
		"asm First.add -- -Xint -cp classes First": "nothing is compiled",
		"asm First.mian -- -cp classes First":      "Near names: main",
	})
}

func TestEveryBytecodeHasATemplate(t *testing.T) {
	for op := range bytecode.Op(bytecode.OpCount) {
		if op != bytecode.Wide && interp.TemplatesOf(op) == nil {
			t.Errorf("%s has none", op)
		}
	}
}

func TestClassListsPoolAndCode(t *testing.T) {
	expect(t, "class --class-path classes First", "public super class First\n version 69.0\n extends java/lang/Object",
		"Methodref First.add:(II)I\n", "static method add:(II)I\n stack 2, locals 2\n line 3\n 0 iload_0\n 1 iload_1\n 2 iadd\n 3 ireturn\n",
		"local 1 is b:I", "1 bipush 8\n 3 invokestatic #7 First.add:(II)I")
	expect(t, "class --class-path classes Shown", `String "a\n\"b\""`, "bootstrap 0: invokeStatic java/lang/invoke/LambdaMetafactory.metafactory",
		"catch java/lang/ArithmeticException at ", "lookupswitch ", "default: ", "newarray int")
	expect(t, "class java.lang.Long", "public static final field MIN_VALUE:J = -9223372036854775808")

	folder := t.TempDir()
	file := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	odd := classgen.New(classfile.Java25, "Odd\x1bc").Method(classfile.Static, "m:()V", 1, 1, "nop nop nop nop return").Bytes()
	odd = []byte(strings.Replace(string(odd), "\x00\x00\x00\x00\xb1", "\xb2\xff\xff\xfe\xb1", 1))
	expect(t, "class "+file("Odd.class", odd), `class Odd\x1bc`, "getstatic #65535 (no such constant)", "illegal opcode")
	expectErrors(t, map[string]string{
		"class " + file("Cut.class", odd[:30]):                "Truncated class file",
		"class " + file("Text.class", []byte("class A {}\n")): "magic",
		"class --class-path " + file("a.jar", odd) + " A":     "a.jar: zip: not a valid zip file",
		"class Gone.class":        "no such file",
		"class java.util.HashMpa": "Near names: java.util.HashMap",
	})
}
