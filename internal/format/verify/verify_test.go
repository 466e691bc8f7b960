package verify_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/format/verify"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

const (
	static    = classfile.Public | classfile.Static
	superInit = " invokespecial M=java/lang/Object.<init>:()V "
	newObject = " new C=java/lang/Object "
	aString   = " ldc_w S=s "
	anInteger = " aconst_null checkcast C=java/lang/Integer "
	aLong     = " aconst_null checkcast C=java/lang/Long "
	anObject  = " aconst_null checkcast C=java/lang/Object "
	anArray   = " iconst_0 newarray #10 "

	linked    = "linked"
	illTyped  = "VerifyError"
	malformed = "ClassFormatError"
)

// testCase is a method of class T, with four stack slots and four locals, and its
// outcome with stack maps and by inference. An empty outcome is not tried.
type testCase struct {
	name, method, code string
	checked, inferred  string
}

func (c testCase) versions() (list []uint16) {
	if c.checked != "" {
		list = append(list, classfile.Java17)
	}
	if c.inferred != "" {
		list = append(list, classfile.Java5)
	}
	return list
}

func (c testCase) build(version uint16) []byte {
	flags := classfile.Public
	if strings.HasPrefix(c.method, "s:") {
		flags = static
	}
	return classgen.New(version, "T").Field(0, "f:I").Method(flags, c.method, 4, 4, c.code).Bytes()
}

func cases() []testCase {
	either := func(a, b string) string { return "iconst_0 ifeq >a " + a + " goto >b a: " + b + " b: " }
	return []testCase{
		{"arithmetic", "s:(IJ)J", "iload_0 i2l lload_1 ladd lreturn", linked, linked},
		{"underflow", "s:()V", "pop return", illTyped, illTyped},
		{"overflow", "s:()V", "lconst_0 lconst_0 iconst_0 return", illTyped, illTyped},
		{"int as a reference", "s:(I)V", "aload_0 pop return", illTyped, illTyped},
		{"reference as an int", "s:()I", "aconst_null ireturn", illTyped, illTyped},
		{"local out of range", "s:()V", "lconst_0 lstore_3 return", illTyped, illTyped},
		{"long with a half overwritten", "s:(J)J", "iconst_0 istore_1 lload_0 lreturn", illTyped, illTyped},
		{"long from two halves", "s:(JJ)J", "lload_1 lreturn", illTyped, illTyped},
		{"long swapped", "s:()V", "lconst_0 swap return", illTyped, illTyped},
		{"long split by dup_x1", "s:()V", "lconst_0 iconst_0 dup_x1 return", illTyped, illTyped},
		{"long passed by dup_x2", "s:()J", "lconst_0 iconst_0 dup_x2 pop lreturn", linked, linked},
		{"top popped", "s:()V", "iconst_0 goto >a a: {|T} pop return", illTyped, linked},
		{"falls off the end", "s:()V", "nop", illTyped, illTyped},
		{"jump into an instruction", "s:()V", "goto ##4 {|} sipush ##177 return", illTyped, illTyped},
		{"unsorted switch", "s:()V", "iconst_0 lookupswitch pad >>a ####2 ####5 >>a ####1 >>a a: {|} return", illTyped, illTyped},
		{"ill-typed dead code", "s:()V", "return {|} ladd return", illTyped, linked},
		{"bad index in dead code", "s:()V", "return {|} getstatic ##999 return", illTyped, illTyped},
		{"ldc of a class as a long", "s:()V", "ldc2_w C=T return", illTyped, illTyped},

		{"class as an interface", "s:()Ljava/lang/Runnable;", aString + "areturn", linked, linked},
		{"array as an interface", "s:()Ljava/lang/Runnable;", anArray + "areturn", illTyped, linked},
		{"array of objects as an interface", "s:([Ljava/lang/String;)Ljava/lang/Runnable;", "aload_0 areturn", illTyped, illTyped},
		{"matrix as an interface", "s:([[I)Ljava/lang/Runnable;", "aload_0 areturn", illTyped, illTyped},
		{"matrix as interfaces", "s:([[I)[Ljava/lang/Runnable;", "aload_0 areturn", illTyped, linked},
		{"array as Serializable", "s:()Ljava/io/Serializable;", anArray + "areturn", linked, linked},
		{"covariant arrays", "s:([[I)[Ljava/lang/Object;", "aload_0 areturn", linked, linked},
		{"bytes as ints", "s:([B)[I", "aload_0 areturn", illTyped, illTyped},
		{"ints as objects", "s:([I)V", "aload_0 iconst_0 aaload return", illTyped, illTyped},
		{"booleans as bytes", "s:([Z)I", "aload_0 iconst_0 baload ireturn", linked, linked},
		{"element of null", "s:()[J", "aconst_null iconst_0 aaload areturn", linked, linked},
		{"string thrown", "s:()V", aString + "athrow", illTyped, illTyped},
		{"string caught", "s:()V", "a: return h: {|java/lang/String} return try=a,h,h,java/lang/String", illTyped, illTyped},

		{"construction", "s:()Ljava/lang/Object;", newObject + "dup astore_0" + superInit + "aload_0 areturn", linked, linked},
		{"used before construction", "s:()V", newObject + "checkcast C=T return", illTyped, illTyped},
		{"tested before construction", "s:()V", newObject + "ifnull >a a: {|} return", linked, linked},
		{"locked before construction", "s:()V", newObject + "monitorenter return", linked, illTyped},
		{"compared before construction", "s:()V", newObject + "dup if_acmpeq >a a: {|} return", linked, illTyped},
		{"constructed twice", "s:()V", newObject + "dup" + superInit + superInit + "return", illTyped, illTyped},
		{"wrong constructor", "s:()V", "new C=T" + superInit + "return", illTyped, illTyped},
		{"own field before super", "<init>:()V", "aload_0 iconst_0 putfield F=T.f:I aload_0" + superInit + "return", linked, linked},
		{"other field before super", "<init>:()V", "aload_0 iconst_0 putfield F=T.g:I aload_0" + superInit + "return", illTyped, illTyped},
		{"super skipped", "<init>:()V", "iconst_0 ifeq >a aload_0" + superInit + "a: {T|} return", illTyped, illTyped},
		{"super's failure swallowed", "<init>:()V", "aload_0 a:" + superInit + "b: return h: {T|java/lang/Throwable} return try=a,b,h,any", illTyped, illTyped},
		{"protected method of another", "m:()V", anObject + "invokevirtual M=java/lang/Object.finalize:()V return", illTyped, illTyped},
		{"protected method of this", "m:()V", "aload_0 invokevirtual M=java/lang/Object.finalize:()V return", linked, linked},
		{"clone of an array", "m:()V", anArray + "invokevirtual M=java/lang/Object.clone:()Ljava/lang/Object; return", linked, linked},
		{"special call of a stranger", "m:()I", "aload_0 invokespecial M=java/lang/String.length:()I ireturn", illTyped, illTyped},

		{"frame missing", "s:()V", "goto >a a: return", illTyped, linked},
		{"frame lies", "s:(I)V", "goto >a a: {F|} return", illTyped, linked},
		{"frame too large", "s:()V", "goto >a a: {J,J,I|} return", malformed, linked},
		{"frame names no new", "s:()V", "a: return {@a|} return", malformed, linked},
		{"handler sees the local before a store", "s:(I)I", "fconst_0 a: fstore_0 b: iconst_0 ireturn h: {I|java/lang/Throwable} iload_0 ireturn try=a,b,h,any", linked, linked},
		{"handler sees the local after a store", "s:(I)I", "fconst_0 a: fstore_0 nop b: iconst_0 ireturn h: {I|java/lang/Throwable} iload_0 ireturn try=a,b,h,any", illTyped, illTyped},

		{"classes merge", "s:()Ljava/lang/Number;", either(anInteger, aLong) + "areturn", "", linked},
		{"classes merge too far", "s:()Ljava/lang/Number;", either(anInteger, aString) + "areturn", "", illTyped},
		{"arrays merge", "s:([Ljava/lang/Long;[Ljava/lang/Byte;)Ljava/lang/Number;", either("aload_0", "aload_1") + "iconst_0 aaload areturn", "", linked},
		{"unlike arrays merge", "s:([I[J)I", either("aload_0", "aload_1") + "arraylength ireturn", "", illTyped},
		{"stacks conflict", "s:()V", either("iconst_0", "fconst_0") + "return", "", illTyped},
		{"loop changes a local", "s:(I)V", "a: iload_0 fconst_0 fstore_0 ifeq >a return", "", illTyped},

		{"subroutine", "s:()V", "jsr >s {|} return s: {|T} astore_0 ret #0", illTyped, linked},
		{"subroutine keeps its callers' locals", "s:(I)Ljava/lang/String;", "jsr >s iinc #0 #1" + aString + "astore_0 jsr >s aload_0 areturn s: astore_1 ret #1", "", linked},
		{"subroutine changes a local", "s:(I)I", "jsr >s iload_0 ireturn s: astore_1 aconst_null astore_0 ret #1", "", illTyped},
		{"nested subroutines", "s:()V", "jsr >s jsr >s return s: astore_0 jsr >t ret #0 t: astore_1 ret #1", "", linked},
		{"return past a subroutine", "s:()V", "jsr >s return s: astore_0 jsr >t ladd t: astore_1 ret #0", "", linked},
		{"jump out of a subroutine", "s:(I)V", "a: jsr >s return s: astore_1 iload_0 ifeq >a ret #1", "", linked},
		{"finally", "s:()V", "a: nop b: jsr >s return h: astore_0 jsr >s aload_0 athrow s: astore_1 ret #1 try=a,b,h,any", "", linked},
		{"recursive subroutine", "s:()V", "jsr >s return s: astore_0 jsr >s ret #0", "", illTyped},
		{"address used twice", "s:()V", "jsr >s ret #0 s: astore_0 ret #0", "", illTyped},
		{"address loaded", "s:()V", "jsr >s return s: astore_0 aload_0 pop ret #0", "", illTyped},
		{"address overwritten", "s:()V", "jsr >s return s: astore_1 lconst_0 lstore_0 ret #1", "", illTyped},
		{"one new constructs two objects", "s:()Ljava/lang/Object;", "jsr >s astore_0 jsr >s" + superInit + "aload_0 areturn s: astore_1" + newObject + "ret #1", "", illTyped},
	}
}

func TestCasesAgreeWithHotSpot(t *testing.T) {
	jdk := classtest.OpenJDK(t)
	boot := newWorld(nil, jdk.Find)
	var files [][]byte
	var names, wants []string
	for _, c := range cases() {
		for _, version := range c.versions() {
			want := c.checked
			if version == classfile.Java5 {
				want = c.inferred
			}
			name, data := fmt.Sprintf("%s, version %d", c.name, version), c.build(version)
			if _, err := link(boot, data); outcome(err) != want {
				t.Errorf("%s: got %v, want %s", name, err, want)
			}
			files, names, wants = append(files, data), append(names, name), append(wants, want)
		}
	}
	for i, got := range linkOnHotSpot(t, files) {
		if !strings.HasPrefix(got, wants[i]) {
			t.Errorf("%s: HotSpot says %s, want %s", names[i], got, wants[i])
		}
	}
}

func TestVersion50FallsBackToInference(t *testing.T) {
	boot := newWorld(nil, classtest.OpenJDK(t).Find)
	var files [][]byte
	for _, c := range cases() {
		files = append(files, c.build(classfile.Java6))
	}
	for i, want := range linkOnHotSpot(t, files) {
		if _, err := link(boot, files[i]); !strings.HasPrefix(want, outcome(err)) {
			t.Errorf("%s: got %v, but HotSpot says %s", cases()[i].name, err, want)
		}
	}
}

func TestLoadsOnlyToCompareDifferentNames(t *testing.T) {
	boot := newWorld(nil, classtest.OpenJDK(t).Find)
	for _, c := range []struct {
		descriptor string
		want       []string
	}{
		{"(LGone;)LGone;", nil},
		{"([LGone;)[Ljava/lang/Object;", nil},
		{"(LGone;)Ljava/lang/Runnable;", []string{"java/lang/Runnable"}},
		{"(Ljava/lang/Long;)Ljava/lang/Number;", []string{"java/lang/Number", "java/lang/Long"}},
	} {
		env, err := link(boot, testCase{method: "s:" + c.descriptor, code: "aload_0 areturn"}.build(classfile.Java17))
		if err != nil || !slices.Equal(env.loaded, c.want) {
			t.Errorf("%s: loaded %v (%v), want %v", c.descriptor, env.loaded, err, c.want)
		}
	}
	// A loader's error is final, even where a VerifyError would not be.
	env, err := link(boot, testCase{method: "s:(LT;)LGone;", code: "aload_0 areturn"}.build(classfile.Java6))
	if !errors.Is(err, errMissing) || len(env.loaded) != 1 {
		t.Errorf("loaded %v with %v, want one failed load", env.loaded, err)
	}
}

func TestHiddenClassIsNotItsNamesake(t *testing.T) {
	boot := newWorld(nil, classtest.OpenJDK(t).Find)
	for _, c := range []struct{ method, code, want string }{
		{"m:()I", "aload_0 getfield F=java/lang/Long.f:I ireturn", linked},
		{"m:()Ljava/lang/Long;", "aload_0 areturn", illTyped},
		{"m:(Ljava/lang/Long;)I", "aload_1 getfield F=java/lang/Long.f:I ireturn", illTyped},
	} {
		file := classtest.Parse(t, classgen.New(classfile.Java17, "java/lang/Long").Field(0, "f:I").Method(0, c.method, 1, 2, c.code).Bytes())
		object, _ := boot.load(classgen.Object)
		if err := verify.Class(file, &environment{self: &class{file, boot, object}, hidden: true}); outcome(err) != c.want {
			t.Errorf("%s: got %v, want %s", c.method, err, c.want)
		}
	}
}

func TestMessageSaysWhereAndWhy(t *testing.T) {
	_, err := link(newWorld(nil, classtest.OpenJDK(t).Find), testCase{method: "s:()I", code: "fconst_0 ireturn"}.build(classfile.Java17))
	const want = `java.lang.VerifyError: Bad type on operand stack
Exception Details:
  Location:
    T.s()I @1: ireturn
  Reason:
    Type float (current frame, stack[0]) is not assignable to integer
`
	if err == nil || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}
