// Package hierarchy turns a seed into classes and interfaces that declare one method in random ways, with calls of
// every kind to it. Most are such as no compiler emits: they test resolution, access control and selection.
package hierarchy

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
)

// The method returns the name of the type that declares it. A call is a static method that takes the receiver.
const (
	method     = "m:()Ljava/lang/String;"
	callSuffix = ":(Ljava/lang/Object;)Ljava/lang/String;"
)

// Class is a class file with its binary name's internal form.
type Class struct {
	Name  string
	Bytes []byte
}

type declared struct {
	*classgen.Builder
	super *declared
	faces []*declared
	calls int
}

func (d *declared) isInterface() bool { return d.Flags.Has(classfile.Interface) }

// reference is the operand that names the method in d.
func (d *declared) reference(member string) string {
	if d.isInterface() {
		return "I=" + d.Name + "." + member
	}
	return "M=" + d.Name + "." + member
}

type generator struct {
	*rand.Rand
	faces, classes []*declared
	// isOld allows class files in which overriding is not transitive. HotSpot can crash if those inherit default methods.
	isOld bool
}

// Generate makes the types of a seed.
func Generate(seed uint64) []Class {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.isOld = g.IntN(5) == 0
	for range 1 + g.IntN(4) {
		g.faces = append(g.faces, g.newInterface())
	}
	for range 2 + g.IntN(4) {
		g.classes = append(g.classes, g.newClass())
	}
	types := slices.Concat(g.faces, g.classes)
	all := slices.Clone(types)
	for _, d := range types {
		g.addOwnCalls(d)
	}
	for _, pkg := range []string{"north", "south"} {
		stranger := &declared{Builder: classgen.New(classfile.Java17, pkg+"/Stranger")}
		for range 3 {
			g.addCall(stranger, pick(g, types))
		}
		all = append(all, stranger)
	}
	var files []Class
	for _, d := range all {
		files = append(files, Class{d.Name, d.Bytes()})
	}
	return files
}

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) newType(major uint16, prefix string, number int) *declared {
	name := fmt.Sprintf("%s/%s%d", pick(g, []string{"north", "south"}), prefix, number)
	d := &declared{Builder: classgen.New(major, name)}
	for _, face := range g.faces {
		if g.IntN(3) == 0 {
			d.faces, d.Interfaces = append(d.faces, face), append(d.Interfaces, face.Name)
		}
	}
	return d
}

func (g *generator) newInterface() *declared {
	const public, abstract = classfile.Public, classfile.Abstract
	d := g.newType(classfile.Java17, "I", len(g.faces))
	d.Flags = public | abstract | classfile.Interface
	switch {
	case g.IntN(4) == 0:
	case g.isOld:
		d.declare(public | abstract)
	default:
		d.declare(pick(g, []classfile.Flags{public, public, public | abstract, public | abstract, classfile.Private, public | classfile.Static}))
	}
	return d
}

func (g *generator) newClass() *declared {
	d := g.newType(classfile.Java17, "C", len(g.classes))
	if g.isOld && g.IntN(2) == 0 {
		d.Major = classfile.Java6
	}
	if len(g.classes) > 0 && g.IntN(6) > 0 {
		d.super = g.classes[max(g.IntN(len(g.classes)), g.IntN(len(g.classes)))]
		d.Super = d.super.Name
	}
	d.Constructor()
	if g.IntN(2) == 0 {
		flags := pick(g, []classfile.Flags{classfile.Public, classfile.Public, classfile.Protected, 0, classfile.Private})
		if kind := pick(g, []classfile.Flags{0, 0, 0, 0, classfile.Static, classfile.Abstract}); kind != classfile.Abstract || flags != classfile.Private {
			flags |= kind
		}
		d.declare(flags)
	}
	return d
}

func (d *declared) declare(flags classfile.Flags) {
	if flags.Has(classfile.Abstract) {
		d.Declare(flags, method)
	} else {
		d.Method(flags, method, 1, 1, "ldc_w S="+d.Name+" areturn")
	}
}

func (d *declared) addCall(body string) {
	d.Method(classfile.Public|classfile.Static, fmt.Sprintf("call%d%s", d.calls, callSuffix), 1, 1, body+" areturn")
	d.calls++
}

// addCall gives from a static, virtual or interface call that names the method in another type.
func (g *generator) addCall(from, named *declared) {
	switch {
	case g.IntN(6) == 0 && (!named.isInterface() || from.Major >= classfile.Java8):
		from.addCall("invokestatic " + named.reference(method))
	case named.isInterface():
		from.addCall("aload_0 invokeinterface " + named.reference(method) + " #1 #0")
	default:
		from.addCall("aload_0 checkcast C=" + named.Name + " invokevirtual " + named.reference(method))
	}
}

// addOwnCalls gives a type the calls that only it can make: of its private method, and with invokespecial.
func (g *generator) addOwnCalls(d *declared) {
	g.addCall(d, d)
	var named []*declared
	for super := d; super != nil; super = super.super {
		named = append(named, super)
	}
	if d.Major >= classfile.Java8 {
		named = append(named, d.faces...)
	}
	receiver := "aload_0"
	if !d.isInterface() {
		receiver += " checkcast C=" + d.Name
	}
	for range 2 {
		d.addCall(receiver + " invokespecial " + pick(g, named).reference(method))
	}
}
