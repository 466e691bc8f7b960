package warmup

// The sample is a class with the call sites that javac writes for lambdas, concatenation, records and switches. The
// JDK's own classes have few of these, and Bromo carries no class file, so it is generated.

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
)

const (
	sampleName = "Sample"
	anObject   = "Ljava/lang/Object;"
	aString    = "Ljava/lang/String;"
	aLookup    = "Ljava/lang/invoke/MethodHandles$Lookup;"
	aType      = "Ljava/lang/invoke/MethodType;"
	aHandle    = "Ljava/lang/invoke/MethodHandle;"
	aCallSite  = "Ljava/lang/invoke/CallSite;"
	static     = classfile.Public | classfile.Static
)

// A shape lists types by their letters in a descriptor, with L for Object and T for String.
var (
	captures       = []string{"", "L", "LL", "LLL", "I", "LI", "IL", "J", "LJ", "D"}
	concatenations = []string{"T", "I", "J", "D", "C", "Z", "L", "TT", "TI", "IT", "II", "TL", "TJ", "TD", "JJ", "TTT", "TTI", "TIT", "III", "TTTT"}
	records        = []string{"I", "T", "II", "TI", "TT", "DD", "TD", "TTI", "TID", "TJZ"}
)

// functions are method references, by the name of the sample's method that returns one.
var functions = []struct{ name, iface, method, erased, body string }{
	{"text", "Function", "apply", "(L)L", "java/lang/String.valueOf:(L)T"},
	{"present", "Predicate", "test", "(L)Z", "java/util/Objects.nonNull:(L)Z"},
	{"use", "Consumer", "accept", "(L)V", "java/util/Objects.hashCode:(L)I"},
	{"useBoth", "BiConsumer", "accept", "(LL)V", "java/util/Objects.equals:(LL)Z"},
	{"first", "BinaryOperator", "apply", "(LL)L", "java/util/Objects.requireNonNullElse:(LL)L"},
	{"toInt", "ToIntFunction", "applyAsInt", "(L)I", "java/util/Objects.hashCode:(L)I"},
	{"toLong", "ToLongFunction", "applyAsLong", "(L)J", "java/util/Objects.hashCode:(L)I"},
	{"toDouble", "ToDoubleFunction", "applyAsDouble", "(L)D", "java/util/Objects.hashCode:(L)I"},
	{"digits", "IntFunction", "apply", "(I)L", "java/lang/String.valueOf:(I)T"},
	{"defined", "IntPredicate", "test", "(I)Z", "java/lang/Character.isValidCodePoint:(I)Z"},
	{"abs", "IntUnaryOperator", "applyAsInt", "(I)I", "java/lang/Math.abs:(I)I"},
	{"separator", "Supplier", "get", "()L", "java/lang/System.lineSeparator:()T"},
}

var spell = strings.NewReplacer("L", anObject, "T", aString).Replace

type sample struct {
	*classgen.Builder
	bootstraps [][]byte
}

func (s *sample) handle(kind classfile.RefKind, tag classfile.Tag, ref string) classfile.Index {
	return s.Entry(classfile.TagMethodHandle, append([]byte{byte(kind)}, classgen.U2(s.Ref(tag, ref))...))
}

func (s *sample) staticHandle(ref string) classfile.Index {
	return s.handle(classfile.RefInvokeStatic, classfile.TagMethodref, ref)
}

func (s *sample) constant(tag classfile.Tag, text string) classfile.Index {
	return s.Entry(tag, classgen.U2(s.UTF8(text)))
}

// site returns an invokedynamic instruction.
func (s *sample) site(member, bootstrap string, args ...classfile.Index) string {
	s.bootstraps = append(s.bootstraps, slices.Concat(classgen.U2(s.staticHandle(bootstrap)), classgen.U2(len(args)), classgen.U2(args...)))
	index := s.Entry(classfile.TagInvokeDynamic, append(classgen.U2(len(s.bootstraps)-1), classgen.U2(s.NameAndType(member))...))
	return fmt.Sprintf(" invokedynamic ##%d ##0 ", index)
}

// push returns instructions that push a value of each type.
func push(shape string) (code string) {
	for _, letter := range shape {
		switch letter {
		case 'L', 'T':
			code += " ldc_w S=text "
		case 'J':
			code += " lconst_1 "
		case 'D':
			code += " dconst_1 "
		default:
			code += " iconst_1 "
		}
	}
	return code
}

func (s *sample) lambda(captured, iface, method, erased, body string) string {
	const bootstrap = "java/lang/invoke/LambdaMetafactory.metafactory:(" + aLookup + aString + aType + aType + aHandle + aType + ")" + aCallSite
	name, descriptor, _ := strings.Cut(body, ":")
	signature := s.constant(classfile.TagMethodType, spell(erased))
	return push(captured) + s.site(method+":("+spell(captured)+")L"+iface+";", bootstrap, signature, s.staticHandle(name+":"+spell(descriptor)), signature)
}

func (s *sample) closure(captured string) string {
	s.Method(classfile.Private|classfile.Static, "body:("+spell(captured)+")V", 0, 8, "return")
	return s.lambda(captured, "java/lang/Runnable", "run", "()V", sampleName+".body:("+captured+")V") +
		"invokeinterface I=java/lang/Runnable.run:()V #1 #0 "
}

func (s *sample) concatenation(shape string) string {
	const bootstrap = "java/lang/invoke/StringConcatFactory.makeConcatWithConstants:(" + aLookup + aString + aType + aString + "[" + anObject + ")" + aCallSite
	recipe := s.constant(classfile.TagString, strings.Repeat("text \x01", len(shape)))
	return push(shape) + s.site("concat:("+spell(shape)+")"+aString, bootstrap, recipe) + "pop "
}

// record calls a record's three methods, as if the sample's fields were the components.
func (s *sample) record(shape string) string {
	const bootstrap = "java/lang/runtime/ObjectMethods.bootstrap:(" + aLookup + aString + "Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;" +
		aString + "[" + aHandle + ")" + anObject
	names := strings.Split(shape, "")
	args := []classfile.Index{s.Class(sampleName), s.constant(classfile.TagString, strings.Join(names, ";"))}
	for _, name := range names {
		args = append(args, s.handle(classfile.RefGetField, classfile.TagFieldref, sampleName+"."+name+":"+spell(name)))
	}
	const self, create = "L" + sampleName + ";", " new C=" + sampleName + " dup invokespecial M=" + sampleName + ".<init>:()V "
	return create + s.site("toString:("+self+")"+aString, bootstrap, args...) + "pop" +
		create + s.site("hashCode:("+self+")I", bootstrap, args...) + "pop" +
		create + create + s.site("equals:("+self+anObject+")Z", bootstrap, args...) + "pop "
}

func (s *sample) typeSwitch() string {
	const bootstrap = "java/lang/runtime/SwitchBootstraps.typeSwitch:(" + aLookup + aString + aType + "[" + anObject + ")" + aCallSite
	return push("T") + "iconst_0" + s.site("typeSwitch:("+anObject+"I)I", bootstrap, s.Class(sampleName), s.Class("java/lang/String")) + "pop "
}

func each(shapes []string, code func(string) string) (all string) {
	for _, shape := range shapes {
		all += code(shape)
	}
	return all
}

// sampleClass has a static method for each of functions, and one that links and calls each kind of site.
func sampleClass() []byte {
	s := &sample{Builder: classgen.New(classfile.Java25, sampleName)}
	s.Constructor()
	for _, name := range strings.Split("TIJDZ", "") {
		s.Field(classfile.Private, name+":"+spell(name))
	}
	for _, f := range functions {
		s.Method(static, f.name+":()"+anObject, 1, 0, s.lambda("", "java/util/function/"+f.iface, f.method, f.erased, f.body)+"areturn")
	}
	s.Method(static, "closures:()V", 8, 0, each(captures, s.closure)+"return")
	s.Method(static, "concatenations:()V", 8, 0, each(concatenations, s.concatenation)+"return")
	s.Method(static, "records:()V", 8, 0, each(records, s.record)+s.typeSwitch()+"return")
	s.Method(static, "main:(["+aString+")V", 0, 1, "return")
	return s.Attribute("BootstrapMethods", append(classgen.U2(len(s.bootstraps)), slices.Concat(s.bootstraps...)...)).Bytes()
}

func sampleJar(class []byte) []byte {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	add := func(name string, content []byte) { // writing to memory cannot fail
		entry, _ := w.Create(name)
		_, _ = entry.Write(content)
	}
	add("META-INF/MANIFEST.MF", []byte("Manifest-Version: 1.0\r\nMain-Class: "+sampleName+"\r\n\r\n"))
	add(sampleName+".class", class)
	_ = w.Close()
	return jar.Bytes()
}
