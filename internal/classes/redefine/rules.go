package redefine

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Refusal is why a class cannot take a file. The numbers are those of JVMTI, which JDWP shares.
type Refusal uint16

// The reasons.
const (
	InvalidFormat          Refusal = 60
	Circular               Refusal = 61
	FailsVerification      Refusal = 62
	MethodAdded            Refusal = 63
	FieldsChanged          Refusal = 64
	HierarchyChanged       Refusal = 66
	MethodDeleted          Refusal = 67
	UnsupportedVersion     Refusal = 68
	WrongName              Refusal = 69
	ClassModifiersChanged  Refusal = 70
	MethodModifiersChanged Refusal = 71
	AttributeChanged       Refusal = 72
	Unmodifiable           Refusal = 79
)

// Error has HotSpot's words, where that has any.
func (r Refusal) Error() string {
	const attempted = "class redefinition failed: attempted to "
	return map[Refusal]string{
		InvalidFormat:          "the class file is malformed",
		Circular:               "the class would be its own supertype",
		FailsVerification:      "the class file fails verification",
		MethodAdded:            attempted + "add a method",
		FieldsChanged:          attempted + "change the schema (add/remove fields)",
		HierarchyChanged:       attempted + "change superclass or interfaces",
		MethodDeleted:          attempted + "delete a method",
		UnsupportedVersion:     "the class file's version is not supported",
		WrongName:              "class names don't match",
		ClassModifiersChanged:  attempted + "change the class modifiers",
		MethodModifiersChanged: attempted + "change method modifiers",
		AttributeChanged:       attempted + "change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute",
		Unmodifiable:           "the class cannot be modified",
	}[r]
}

// compare refuses a file that changes more than code, constants and attributes. It puts the file's methods in the
// order of the class's.
func compare(c *object.Class, file *classfile.Class, mayAddAndDelete bool) error {
	was, err := classfile.Parse(c.Version().File.Get())
	switch {
	case err != nil:
		return err
	case file.Name() != was.Name():
		return WrongName
	case !slices.Equal(supertypes(file), supertypes(was)):
		return HierarchyChanged
	case file.Flags != was.Flags:
		return ClassModifiersChanged
	case !sameRelations(file, was):
		return AttributeChanged
	case !slices.Equal(describe(file.Pool, file.Fields), describe(was.Pool, was.Fields)):
		return FieldsChanged
	default:
		return matchMethods(c, file, mayAddAndDelete)
	}
}

func classNames(pool classfile.Pool, indexes ...classfile.Index) (names []string) {
	for _, i := range indexes {
		names = append(names, pool.ClassName(i))
	}
	return names
}

func supertypes(file *classfile.Class) []string {
	return append(classNames(file.Pool, file.Interfaces...), file.Pool.ClassName(file.Super))
}

type declaration struct {
	name, descriptor string
	flags            classfile.Flags
}

func describe(pool classfile.Pool, members []classfile.Member) (all []declaration) {
	for _, m := range members {
		all = append(all, declaration{pool.UTF8(m.Name), pool.UTF8(m.Descriptor), m.Flags})
	}
	return all
}

// sameRelations compares the attributes that access checks and the JDK rely on.
func sameRelations(a, b *classfile.Class) bool {
	sameClasses := func(inA, inB []classfile.Index) bool {
		return slices.Equal(slices.Sorted(slices.Values(classNames(a.Pool, inA...))), slices.Sorted(slices.Values(classNames(b.Pool, inB...))))
	}
	permittedByA, _ := a.Pool.PermittedSubclasses(a.Attributes)
	permittedByB, _ := b.Pool.PermittedSubclasses(b.Attributes)
	componentsOfA, isRecordA := a.Pool.RecordComponents(a.Attributes)
	componentsOfB, isRecordB := b.Pool.RecordComponents(b.Attributes)
	return a.Pool.ClassName(a.Pool.NestHost(a.Attributes)) == b.Pool.ClassName(b.Pool.NestHost(b.Attributes)) &&
		sameClasses(a.Pool.NestMembers(a.Attributes), b.Pool.NestMembers(b.Attributes)) && sameClasses(permittedByA, permittedByB) &&
		isRecordA == isRecordB && slices.Equal(describe(a.Pool, componentsOfA), describe(b.Pool, componentsOfB)) &&
		slices.EqualFunc(componentsOfA, componentsOfB, func(inA, inB classfile.Member) bool {
			signatureInA, _ := a.Pool.Signature(inA.Attributes)
			signatureInB, _ := b.Pool.Signature(inB.Attributes)
			return signatureInA == signatureInB
		})
}

func matchMethods(c *object.Class, file *classfile.Class, mayAddAndDelete bool) error {
	isOptional := func(flags classfile.Flags) bool {
		return mayAddAndDelete && flags.Has(classfile.Private) && flags.Has(classfile.Static|classfile.Final)
	}
	methods, unmatched := c.Methods.Get(), map[[2]string]int{}
	for i := range methods {
		if !methods[i].Is(object.Deleted) {
			unmatched[[2]string{methods[i].Name(), methods[i].Descriptor()}] = i
		}
	}
	ordered := make([]classfile.Member, len(methods))
	for _, m := range file.Methods {
		name := file.Pool.UTF8(m.Name)
		key := [2]string{name, file.Pool.UTF8(m.Descriptor)}
		switch i, found := unmatched[key]; {
		case !found && isOptional(m.Flags):
			ordered = append(ordered, m)
		case !found:
			return MethodAdded
		case (m.Flags^methods[i].Flags)&^classfile.Native != 0 && name != "<clinit>":
			return MethodModifiersChanged
		default:
			ordered[i] = m
			delete(unmatched, key)
		}
	}
	for _, i := range unmatched {
		if !isOptional(methods[i].Flags) {
			return MethodDeleted
		}
	}
	file.Methods = ordered
	return nil
}
