package bind

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
)

// maxClassSize is that of the largest class that the VM loads.
const maxClassSize = 64 << 20

// library holds the classes of some jars, by internal name.
type library map[string]*classfile.Class

// read adds a jar. As on a class path, the first class of a name counts.
func (l library) read(path string) error {
	jar, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer jar.Close()
	for _, entry := range jar.File {
		name, isClass := strings.CutSuffix(entry.Name, ".class")
		if !isClass || strings.HasPrefix(name, "META-INF/") || name == "module-info" {
			continue
		}
		class, err := readClass(entry)
		if err != nil {
			return fmt.Errorf("%s: %q: %w", path, entry.Name, err)
		}
		if mutf8.ToUTF8(class.Name()) == name && l[class.Name()] == nil { // a loader finds no other
			l[class.Name()] = class
		}
	}
	return nil
}

func readClass(entry *zip.File) (*classfile.Class, error) {
	if entry.UncompressedSize64 > maxClassSize {
		return nil, fmt.Errorf("it has %d bytes, over the limit of %d MiB", entry.UncompressedSize64, maxClassSize>>20)
	}
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	class, err := classfile.Parse(data)
	if err != nil {
		return nil, err
	}
	return class, class.Check()
}

// isPublic reports whether any Java code can name a class, and so all that enclose it.
func (l library) isPublic(c *classfile.Class) bool {
	for range len(l) { // a damaged jar may nest classes in a circle
		nested := c.Pool.InnerClasses(c.Attributes)
		i := slices.IndexFunc(nested, func(n classfile.InnerClass) bool { return c.Pool.ClassName(n.Inner) == c.Name() })
		if !c.Flags.Has(classfile.Public) || c.Flags.Has(classfile.Synthetic) || i >= 0 && !nested[i].Flags.Has(classfile.Public) {
			return false
		}
		if i < 0 {
			return true
		}
		if c = l[c.Pool.ClassName(nested[i].Outer)]; c == nil {
			return false
		}
	}
	return false
}

// supertypes lists c, its superclasses and then its interfaces, as far as the library has them.
func (l library) supertypes(c *classfile.Class) (all []*classfile.Class) {
	for ; c != nil && !slices.Contains(all, c); c = l[c.Pool.ClassName(c.Super)] {
		all = append(all, c)
	}
	for i := 0; i < len(all); i++ {
		for _, index := range all[i].Interfaces {
			if face := l[all[i].Pool.ClassName(index)]; face != nil && !slices.Contains(all, face) {
				all = append(all, face)
			}
		}
	}
	return all
}

// member is a field or a method.
type member struct {
	classfile.Member
	holder           *classfile.Class
	name, descriptor string
}

func (m member) isStatic() bool { return m.Flags.Has(classfile.Static) }

func (m member) parameters() []string { return slices.Collect(classfile.Parameters(m.descriptor)) }

// members lists the public fields or methods that c declares or inherits, sorted.
func (l library) members(c *classfile.Class, of func(*classfile.Class) []classfile.Member) (all []member) {
	seen := map[string]bool{}
	for _, holder := range l.supertypes(c) {
		for _, declared := range of(holder) {
			m := member{declared, holder, holder.Pool.UTF8(declared.Name), holder.Pool.UTF8(declared.Descriptor)}
			key, isMethod := m.name, strings.HasPrefix(m.descriptor, "(")
			if isMethod {
				key += ";" + strings.Join(m.parameters(), "")
			}
			inherited := m.name != "<init>" && (!isMethod || !m.isStatic() || !holder.Flags.Has(classfile.Interface))
			if m.Flags.Has(classfile.Public) && !m.Flags.Has(classfile.Synthetic) && m.name != "<clinit>" && (holder == c || inherited) && !seen[key] {
				seen[key], all = true, append(all, m)
			}
		}
	}
	slices.SortFunc(all, func(a, b member) int { return strings.Compare(a.name+"\x00"+a.descriptor, b.name+"\x00"+b.descriptor) })
	return all
}

// parameterNames are those that the compiler recorded, or else empty.
func (m member) parameterNames() []string {
	pool, parameters := m.holder.Pool, m.parameters()
	names := make([]string, len(parameters))
	recorded, _ := pool.MethodParameters(m.Attributes)
	code, hasCode := pool.Code(m.Attributes)
	slot := 1
	if m.isStatic() {
		slot = 0
	}
	for i, p := range parameters {
		if len(recorded) == len(names) {
			names[i] = pool.UTF8(recorded[i].Name)
		}
		if names[i] == "" && hasCode {
			names[i], _ = pool.LocalName(code, slot, 0)
		}
		slot += classfile.KindOf(p).Slots()
	}
	return names
}
