package listing

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// The names of access flags, from the lowest bit up.
const (
	classFlags  = "public - - - final super - - - interface abstract - synthetic annotation enum module"
	fieldFlags  = "public private protected static final - volatile transient - - - - synthetic - enum -"
	methodFlags = "public private protected static final synchronized bridge varargs native - abstract strict synthetic - - -"
)

// tagNames are those of JVMS 4.4, by tag.
const tagNames = "- Utf8 - Integer Float Long Double Class String Fieldref Methodref InterfaceMethodref NameAndType - - MethodHandle MethodType Dynamic InvokeDynamic"

func modifiers(flags classfile.Flags, names string) (text string) {
	for rest := uint16(flags); rest != 0; rest &= rest - 1 {
		if name := strings.Fields(names)[bits.TrailingZeros16(rest)]; name != "-" {
			text += name + " "
		}
	}
	return text
}

type printer struct {
	*bufio.Writer
	*classfile.Class
}

func (p printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p printer) constant(i classfile.Index) string { return Constant(p.Pool, i) }

// Class lists a class file. It must pass the format checks, but need not verify.
func Class(w io.Writer, data []byte) error {
	c, err := classfile.Parse(data)
	if err == nil {
		err = c.Check()
	}
	if err != nil {
		return errors.New(Printable(err.Error())) // it may quote the file
	}
	p := printer{bufio.NewWriter(w), c}
	p.printf("%sclass %s\n  version %d.%d\n", modifiers(c.Flags, classFlags), p.constant(c.This), c.Major, c.Minor)
	if c.Super != 0 {
		p.printf("  extends %s\n", p.constant(c.Super))
	}
	for _, i := range c.Interfaces {
		p.printf("  implements %s\n", p.constant(i))
	}
	if source := c.Pool.SourceFile(c.Attributes); source != "" {
		p.printf("  source %s\n", Printable(source))
	}
	p.pool()
	for _, f := range c.Fields {
		p.printf("\n%sfield %s:%s", modifiers(f.Flags, fieldFlags), p.constant(f.Name), p.constant(f.Descriptor))
		if value := c.Pool.ConstantValue(f.Attributes); value != 0 {
			p.printf(" = %s", p.constant(value))
		}
		p.printf("\n")
	}
	for _, m := range c.Methods {
		p.printf("\n%smethod %s:%s\n", modifiers(m.Flags, methodFlags), p.constant(m.Name), p.constant(m.Descriptor))
		if code, ok := c.Pool.Code(m.Attributes); ok {
			p.code(code)
		}
	}
	return p.Flush()
}

func (p printer) pool() {
	p.printf("\nconstant pool\n")
	tags, bootstraps := strings.Fields(tagNames), 0
	for i := range classfile.Index(p.Pool.Len()) {
		if tag := p.Pool.Tag(i); tag != 0 {
			p.printf("%7s  %-18s  %s\n", fmt.Sprintf("#%d", i), tags[tag], p.constant(i))
		}
		if n, name, _ := p.Pool.Dynamic(i); name != "" {
			bootstraps = max(bootstraps, n+1)
		}
	}
	for n := range bootstraps {
		method, args := p.Pool.Bootstrap(p.Attributes, n)
		p.printf("\nbootstrap %d: %s\n", n, p.constant(method))
		for _, arg := range args {
			p.printf("%7s  %s\n", fmt.Sprintf("#%d", arg), p.constant(arg))
		}
	}
}

func (p printer) code(code classfile.Code) {
	p.printf("  stack %d, locals %d\n", code.MaxStack, code.MaxLocals)
	last := -1
	for _, l := range Code(p.Pool, code.Bytes) {
		if line := p.Pool.Line(code, l.BCI); line != last {
			p.printf("  line %d\n", line)
			last = line
		}
		p.printf("%7d  %s\n", l.BCI, l.Text)
	}
	for i := range code.Handlers.Len() {
		h, caught := code.Handlers.At(i), "any"
		if h.Catch != 0 {
			caught = p.constant(h.Catch)
		}
		p.printf("  from %d to %d, catch %s at %d\n", h.Start, h.End, caught, h.Target)
	}
	for v := range p.Pool.Locals(code) {
		p.printf("  from %d to %d, local %d is %s:%s\n", v.Start, v.End, v.Slot, Printable(v.Name), Printable(v.Descriptor))
	}
}
