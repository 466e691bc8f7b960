package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

// repeat joins n copies of some code, in which % stands for the copy's number.
func repeat(n int, code string) string {
	var s strings.Builder
	for i := range n {
		s.WriteString(strings.ReplaceAll(code, "%", fmt.Sprint(i)) + " ")
	}
	return s.String()
}

// shapes are kinds of large method. Each takes 16 bytes of code for each of n.
func shapes(n int) map[string]string {
	return map[string]string{
		"branches":    repeat(n, "iload_0 ifeq >a% iinc #0 #1 iinc #0 #1 iinc #0 #1 iinc #0 #1 a%: {I|}") + "return",
		"handlers":    repeat(n, "a%: ldc_w S=s astore_1 iinc #0 #1 nop nop b%: goto >c% h%: {I|java/lang/Exception} astore_1 iinc #0 #1 c%: {I|} try=a%,b%,h%,java/lang/Exception") + "return",
		"many locals": repeat(n, "iconst_0 wide istore ##% wide iload ##% ifeq >a% nop nop nop nop a%: {I|}") + "return",
		"subroutines": repeat(n, "jsr >s% jsr >s% goto >n% s%: astore_1 iinc #0 #1 nop ret #1 n%:") + "return",
	}
}

const largestShape = 4095 // fills a method

func bigClass(version uint16, code string) []byte {
	return classgen.New(version, "T").Method(static, "m:(I)V", 2, 65535, code).Bytes()
}

func TestLargestMethodsVerify(t *testing.T) {
	boot := newWorld(nil, classtest.OpenJDK(t).Find)
	for name, code := range shapes(largestShape) {
		for _, version := range []uint16{classfile.Java5, classfile.Java6} {
			if _, err := link(boot, bigClass(version, code)); err != nil {
				t.Errorf("%s, version %d: %v", name, version, err)
			}
		}
	}
}

func TestHostileMethodsAreRefused(t *testing.T) {
	boot := newWorld(nil, classtest.OpenJDK(t).Find)
	const frame = "{I|java/lang/Throwable}"
	for name, code := range map[string]string{
		"handlers over stores":   "a: " + repeat(16000, "iconst_0 istore_1 fconst_0 fstore_1") + "return h: " + frame + " athrow " + repeat(60000, "try=a,h,h,any"),
		"handlers over branches": "a: " + repeat(10000, "goto >n% n%: {I|}") + "return h: " + frame + " athrow " + repeat(1000, "try=a,h,h,any"),
		"far locals":             repeat(4500, "iconst_0 wide istore ##65000 fconst_0 wide fstore ##65000 goto >n% n%: {I|}") + "return",
	} {
		for _, version := range []uint16{classfile.Java5, classfile.Java17} {
			_, err := link(boot, bigClass(version, code))
			if outcome(err) != illTyped || !strings.Contains(err.Error(), "limit") {
				t.Errorf("%s, version %d: %v", name, version, err)
			}
		}
	}
}

func TestDeepConflictingStacksAreRefused(t *testing.T) {
	code := repeat(5000, "iconst_0 ifeq >a% iconst_0 goto >b% a%: aconst_null b%:") + "return"
	data := classgen.New(classfile.Java5, "T").Method(static, "m:()V", 65535, 0, code).Bytes()
	if _, err := link(newWorld(nil, classtest.OpenJDK(t).Find), data); outcome(err) != illTyped || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
}

func BenchmarkShapes(b *testing.B) {
	boot := newWorld(nil, classtest.OpenJDK(b).Find)
	for _, name := range []string{"branches", "handlers", "many locals", "subroutines"} {
		for _, version := range []uint16{classfile.Java6, classfile.Java5} {
			for _, n := range []int{largestShape / 100, largestShape / 10, largestShape} {
				data := bigClass(version, shapes(n)[name])
				b.Run(fmt.Sprintf("%s/version=%d/bytes=%d", name, version, 16*n), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						if _, err := link(boot, data); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
