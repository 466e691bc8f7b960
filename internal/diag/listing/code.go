// Package listing prints class files: their constant pools and bytecode.
package listing

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
)

// Printable turns a class file's text into UTF-8 that stays on its line, and that a terminal takes for text.
func Printable(text string) string {
	quoted := strconv.QuoteToGraphic(mutf8.ToUTF8(text))
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

// Line is one instruction.
type Line struct {
	BCI  int
	Text string
}

// Code lists a method's instructions. A malformed one ends the list.
func Code(pool classfile.Pool, code []byte) (lines []Line) {
	for bci := 0; bci < len(code); {
		in, err := bc.Decode(code, bci)
		if err != nil {
			return append(lines, Line{bci, fmt.Sprintf("%s: %v", bc.Op(code[bci]), err)})
		}
		lines, bci = append(lines, Line{bci, Instruction(pool, code, bci)}), in.Next
	}
	return lines
}

// Instruction spells the instruction at an index, with what its constant stands for.
func Instruction(pool classfile.Pool, code []byte, bci int) string {
	in, err := bc.Decode(code, bci)
	if err != nil {
		return err.Error()
	}
	name := bc.Op(code[bci]).String()
	if bc.Op(code[bci]) == bc.Wide {
		name += " " + in.Op.String()
	}
	switch op := in.Op; {
	case in.Next == bci+1:
		return name
	case op == bc.Sipush:
		return fmt.Sprintf("%s %d", name, in.Value)
	case op == bc.Iinc:
		return fmt.Sprintf("%s %d, %d", name, in.Index, in.Value)
	case op == bc.Tableswitch || op == bc.Lookupswitch:
		var cases strings.Builder
		for key, target := range in.Cases() {
			fmt.Fprintf(&cases, "%d: %d, ", key, target)
		}
		return fmt.Sprintf("%s %sdefault: %d", name, &cases, in.Target)
	case op.IsBranch():
		return fmt.Sprintf("%s %d", name, in.Target)
	case op == bc.Newarray:
		const firstTypeCode, kinds = 4, "ZCFDBSIJ"
		if i := in.Index - firstTypeCode; 0 <= i && i < len(kinds) {
			return name + " " + classfile.Kind(kinds[i]).String()
		}
		fallthrough
	case bc.Iload <= op && op <= bc.Aload || op.Stored() > 0 || op == bc.Ret:
		return fmt.Sprintf("%s %d", name, in.Index)
	case op == bc.Multianewarray:
		return fmt.Sprintf("%s #%d %s, %d", name, in.Index, Constant(pool, classfile.Index(in.Index)), in.Value)
	default:
		return fmt.Sprintf("%s #%d %s", name, in.Index, Constant(pool, classfile.Index(in.Index)))
	}
}

// Constant spells what an entry of the pool stands for.
func Constant(pool classfile.Pool, i classfile.Index) string {
	switch tag := pool.Tag(i); tag {
	case classfile.TagUTF8:
		return Printable(pool.UTF8(i))
	case classfile.TagInteger:
		return fmt.Sprint(int32(pool.Bits32(i)))
	case classfile.TagFloat:
		return fmt.Sprint(math.Float32frombits(pool.Bits32(i)))
	case classfile.TagLong:
		return fmt.Sprint(int64(pool.Bits64(i)))
	case classfile.TagDouble:
		return fmt.Sprint(math.Float64frombits(pool.Bits64(i)))
	case classfile.TagClass:
		return Printable(pool.ClassName(i))
	case classfile.TagString:
		return strconv.QuoteToGraphic(mutf8.ToUTF8(pool.String(i)))
	case classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref:
		class, name, descriptor := pool.Member(i)
		return Printable(pool.ClassName(class) + "." + name + ":" + descriptor)
	case classfile.TagNameAndType:
		name, descriptor := pool.NameAndType(i)
		return Printable(name + ":" + descriptor)
	case classfile.TagMethodHandle:
		kinds := strings.Fields("? getField getStatic putField putStatic invokeVirtual invokeStatic invokeSpecial newInvokeSpecial invokeInterface")
		kind, member := pool.MethodHandle(i)
		return kinds[kind] + " " + Constant(pool, member)
	case classfile.TagMethodType:
		return Printable(pool.MethodType(i))
	case classfile.TagDynamic, classfile.TagInvokeDynamic:
		bootstrap, name, descriptor := pool.Dynamic(i)
		return Printable(fmt.Sprintf("%s:%s by bootstrap %d", name, descriptor, bootstrap))
	default:
		return "(no such constant)"
	}
}
