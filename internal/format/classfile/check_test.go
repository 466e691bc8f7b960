package classfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

func TestEveryClassOfTheJDKIsWellFormed(t *testing.T) {
	jdk := classtest.OpenJDK(t)
	for c := range jdk.Classes(t) {
		if err := c.Check(); err != nil {
			t.Errorf("%s: %v", c.Name(), err)
		}
	}
	data, _, _ := jdk.Image.Read("java.base", "module-info.class")
	if err := classtest.Parse(t, data).Check(); !strings.HasPrefix(fmt.Sprint(err), "java.lang.NoClassDefFoundError: module-info is not a class") {
		t.Errorf("a module's descriptor gives %v", err)
	}
}

func TestFormatChecks(t *testing.T) {
	type builder = *classgen.Builder
	const static = classfile.Static
	field := func(flags classfile.Flags, member string) func(builder) {
		return func(b builder) { b.Field(flags, member) }
	}
	method := func(flags classfile.Flags, member, code string) func(builder) {
		return func(b builder) { b.Method(flags, member, 1, 1, code) }
	}
	class := func(name string, values ...int) func(builder) {
		return func(b builder) { b.Attribute(name, classgen.U2(values...)) }
	}
	for _, c := range []struct {
		want string // "" if the class is legal
		edit func(builder)
	}{
		{"Invalid constant pool index 500", func(b builder) { b.Entry(classfile.TagString, classgen.U2(500)) }},
		{"Illegal UTF8", func(b builder) { b.UTF8("a\x00") }},
		{"Bad method handle kind", func(b builder) { b.Entry(classfile.TagMethodHandle, []byte{0, 0, 1}) }},
		{"Missing BootstrapMethods", func(b builder) { b.Entry(classfile.TagDynamic, classgen.U2(0, b.NameAndType("x:I"))) }},
		{"does not support constant tag 16", func(b builder) { b.Major = 50; b.Entry(classfile.TagMethodType, classgen.U2(b.UTF8("()V"))) }},
		{`Illegal class name "a.b"`, func(b builder) { b.Class("a.b") }},
		{"more than 255 dimensions", func(b builder) { b.Class(strings.Repeat("[", 256) + "I") }},
		{"illegal signature", func(b builder) { b.Ref(classfile.TagFieldref, "T.f:()V") }},
		{"Bad method name", func(b builder) { b.Ref(classfile.TagMethodref, "T.<clinit>:()V") }},
		{"Illegal class modifiers", func(b builder) { b.Flags = classfile.Final | classfile.Abstract }},
		{"Invalid superclass", func(b builder) { b.Super = "" }},
		{"Bad superclass", func(b builder) { b.Super = "[I" }},
		{"Duplicate interface", func(b builder) { b.Interfaces = []string{"I", "I"} }},
		{"Illegal field modifiers", field(classfile.Final|classfile.Volatile, "f:I")},
		{"Illegal field name", field(0, "a;b:I")},
		{"", field(0, "<1>:I")},
		{"Illegal field name", func(b builder) { b.Major = 48; b.Field(0, "1:I") }},
		{"illegal signature", field(0, "f:V")},
		{"Duplicate field", func(b builder) { b.Field(0, "f:I").Field(static, "f:I") }},
		{"Inconsistent constant value", func(b builder) { b.Field(static, "f:I", attribute("ConstantValue", 1)) }},
		{"", func(b builder) { b.Field(0, "f:I", attribute("ConstantValue", 1, 2)) }},
		{"Illegal method name", method(0, "<m>:()V", "return")},
		{"illegal signature", method(0, "<init>:()I", "return")},
		{"illegal modifiers", method(static, "<init>:()V", "return")},
		{"is not static", method(0, "<clinit>:()V", "return")},
		{"Too many arguments", method(0, "m:("+strings.Repeat("I", 255)+")V", "return")},
		{"can't fit", method(static, "m:(J)V", "return")},
		{"in native or abstract", method(classfile.Native, "m:()V", "return")},
		{"Absent Code", func(b builder) { b.Declare(0, "m:()V") }},
		{"Code length 0", method(0, "m:()V", "")},
		{"Code length 65536", method(0, "m:()V", strings.Repeat("nop ", 65536))},
		{"exception table range", method(0, "m:()V", "a: return try=a,a,a,any")},
		{"Invalid pc", func(b builder) { b.Declare(0, "m:()V", b.Code(0, 1, "return", attribute("LineNumberTable", 1, 1, 1))) }},
		{"Wrong SourceFile attribute length", class("SourceFile", 1, 1)},
		{"Multiple NestHost", func(b builder) { class("NestHost", 2)(b); class("NestHost", 2)(b) }},
		{"NestMembers attribute has wrong length", class("NestMembers", 1)},
		{"both outer and inner", class("InnerClasses", 1, 2, 2, 0, 0)},
		{"", class("Code", 1)},
		{"", class("RuntimeVisibleAnnotations", 9)},
	} {
		b := classgen.New(classfile.Java17, "T")
		c.edit(b)
		if err := classtest.Parse(t, b.Bytes()).Check(); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
