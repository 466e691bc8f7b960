package classfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

func attribute(name string, values ...classfile.Index) classgen.Attribute {
	return classgen.Attribute{Name: name, Body: classgen.U2(values...)}
}

// rich builds a valid class with most kinds of entry and attribute.
func rich() []byte {
	b := classgen.New(classfile.Java25, "p/T")
	b.Interfaces = []string{"p/I"}
	long := b.Entry(classfile.TagLong, classgen.U2(0, 1, 0, 2))
	handle := b.Entry(classfile.TagMethodHandle, append([]byte{byte(classfile.RefInvokeStatic)}, classgen.U2(b.Ref(classfile.TagMethodref, "p/B.make:()V"))...))
	b.Entry(classfile.TagInvokeDynamic, classgen.U2(1, b.NameAndType("site:()V")))
	b.Field(classfile.Static, "f:J", attribute("ConstantValue", long), attribute("Synthetic"))
	b.Declare(classfile.Static, "m:(I)V",
		b.Code(1, 2, "a: nop nop return h: athrow try=a,h,h,p/E",
			attribute("LineNumberTable", 1, 2, 20), attribute("LineNumberTable", 1, 0, 10),
			attribute("LocalVariableTable", 1, 0, 1, b.UTF8("count"), b.UTF8("I"), 0)),
		attribute("Exceptions", 1, b.Class("p/E")),
		classgen.Attribute{Name: "MethodParameters", Body: append([]byte{1}, classgen.U2(b.UTF8("count"), 0x10)...)},
		classgen.Attribute{Name: "RuntimeVisibleAnnotations", Body: slices.Concat(
			classgen.U2(2, b.UTF8("LA;"), 1, b.UTF8("value")), []byte("[\x00\x01e\x00\x01\x00\x01"), classgen.U2(b.UTF8("LB;"), 0))})
	for _, a := range []classgen.Attribute{
		attribute("SourceFile", b.UTF8("T.java")),
		attribute("Signature", b.UTF8("<X:Lp/I;>")),
		attribute("NestHost", b.Class("p/Host")),
		attribute("PermittedSubclasses", 1, b.Class("p/Sub")),
		attribute("InnerClasses", 1, b.Class("p/T"), b.Class("p/Host"), b.UTF8("T"), 0x8),
		attribute("EnclosingMethod", b.Class("p/Host"), 0),
		attribute("BootstrapMethods", 2, handle, 1, handle, handle, 1, long),
		attribute("Record", 1, b.UTF8("x"), b.UTF8("I"), 1, b.UTF8("Signature"), 0, 2, b.UTF8("TX;")),
	} {
		b.Attribute(a.Name, a.Body)
	}
	return b.Bytes()
}

// dump reads a class through every accessor.
func dump(c *classfile.Class) string {
	var s strings.Builder
	p, at := c.Pool, c.Attributes
	line := func(values ...any) { fmt.Fprintln(&s, values...) }
	names := func(list ...classfile.Index) (names []string) {
		for _, i := range list {
			names = append(names, p.ClassName(i))
		}
		return names
	}
	permitted, sealed := p.PermittedSubclasses(at)
	enclosing, _, _ := p.EnclosingMethod(at)
	line(c.Name(), names(c.Super), names(c.Interfaces...), p.SourceFile(at))
	line(names(p.NestHost(at), enclosing), p.NestMembers(at), names(permitted...), sealed)
	line(p.Signature(at))
	for _, inner := range p.InnerClasses(at) {
		line("inner", names(inner.Inner, inner.Outer), p.UTF8(inner.Name), inner.Flags)
	}
	components, _ := p.RecordComponents(at)
	for _, f := range slices.Concat(components, c.Fields) {
		signature, _ := p.Signature(f.Attributes)
		line(p.UTF8(f.Name), f.Flags, signature, p.Bits64(p.ConstantValue(f.Attributes)))
	}
	for _, m := range c.Methods {
		parameters, _ := p.MethodParameters(m.Attributes)
		line(p.UTF8(m.Name), names(p.Exceptions(m.Attributes)...), len(parameters), slices.Collect(p.AnnotationTypes(m.Attributes)))
		code, _ := p.Code(m.Attributes)
		line(code.MaxStack, code.MaxLocals, code.Bytes, p.Line(code, 1), p.Line(code, 2), p.Line(code, 3))
		line(p.LocalName(code, 0, 0))
		for i := range code.Handlers.Len() {
			h := code.Handlers.At(i)
			line(h.Start, h.End, h.Target, names(h.Catch))
		}
	}
	for i := range p.Len() {
		if n, name, _ := p.Dynamic(classfile.Index(i)); name != "" {
			handle, args := p.Bootstrap(at, n)
			kind, member := p.MethodHandle(handle)
			class, method, descriptor := p.Member(member)
			line(name, kind, names(class), method, descriptor, len(args))
		}
	}
	return s.String()
}

func TestAccessors(t *testing.T) {
	const want = `p/T [java/lang/Object] [p/I] T.java
[p/Host p/Host] [] [p/Sub] true
<X:Lp/I;> true
inner [p/T p/Host] T 8
x 0 TX; 0
f 4104  4294967298
m [p/E] 1 [LA; LB;]
1 2 [0 0 177 191] 10 20 20
count true
0 3 3 [p/E]
site 6 [p/B] make ()V 1
`
	c := classtest.Parse(t, rich())
	if err := c.Check(); err != nil {
		t.Error(err)
	}
	if got := dump(c); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOldFilesAreReadAsOld(t *testing.T) {
	b := classgen.New(48, "T").Method(classfile.Public, "<clinit>:()V", 0, 0, "return").Attribute("NestHost", classgen.U2(1))
	b.Flags = classfile.Interface | classfile.Native
	c := classtest.Parse(t, b.Bytes())
	if c.Flags != classfile.Interface|classfile.Abstract || c.Methods[0].Flags != classfile.Static || c.Pool.NestHost(c.Attributes) != 0 {
		t.Errorf("flags %#x and %#x, nest host %d", c.Flags, c.Methods[0].Flags, c.Pool.NestHost(c.Attributes))
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	whole := rich()
	for n := range len(whole) {
		if _, err := classfile.Parse(whole[:n]); err == nil || err.Error() != "java.lang.ClassFormatError: Truncated class file" {
			t.Fatalf("%d bytes: %v", n, err)
		}
	}
	if _, err := classfile.Parse(append(whole, 0)); err == nil || !strings.Contains(err.Error(), "Extra bytes") {
		t.Errorf("an extra byte: %v", err)
	}
}

func TestVersions(t *testing.T) {
	for version, want := range map[[2]uint16]string{
		{45, 3}: "", {55, 7}: "", {69, 0}: "", {69, classfile.PreviewMinor}: "",
		{44, 0}: "invalid major", {70, 0}: "T has been compiled by a more recent", {56, 1}: "non-zero minor", {68, classfile.PreviewMinor}: "preview",
	} {
		b := classgen.New(version[0], "T")
		b.Minor = version[1]
		if _, err := classfile.ParseFor(b.Bytes(), classfile.Java25); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v: got %v, want %q", version, err, want)
		}
	}
}

func TestDescriptors(t *testing.T) {
	const descriptor = "(J[[DLodd)name;Z)[Ljava/lang/String;"
	got := fmt.Sprint(slices.Collect(classfile.Parameters(descriptor)), classfile.ParameterSlots(descriptor), " ", classfile.SourceName(classfile.Result(descriptor)))
	if want := "[J [[D Lodd)name; Z] 5 java.lang.String[]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for name, want := range map[string]bool{
		"a/b": true, "1-odd+": true, "[[I": true, "[La;": true,
		"": false, "a.b": false, "a//b": false, "/a": false, "a/": false, "[V": false, "[L;": false, "[La;b;": false,
	} {
		if classfile.ValidClassName(name) != want {
			t.Errorf("ValidClassName(%q) is not %v", name, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(rich())
	f.Add(classgen.New(classfile.Java1, "T").Constructor().Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := classfile.Parse(data)
		if err == nil {
			dump(c)
			err = c.Check()
		}
		if _, ok := err.(*classfile.Error); err != nil && !ok { //nolint:errorlint // callers rely on it not being wrapped
			t.Errorf("%T is not a Java error", err)
		}
	})
}

func BenchmarkParseString(b *testing.B) {
	data := classtest.OpenJDK(b).Find("java/lang/String")
	b.ReportAllocs()
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := classfile.Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
