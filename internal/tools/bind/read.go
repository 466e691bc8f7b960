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
type library map[string]*class

type class struct {
	*classfile.Class
	jar string
	signature
}

func newClass(file *classfile.Class, jar string) *class {
	c := &class{Class: file, jar: jar}
	text, _ := file.Pool.Signature(file.Attributes)
	c.signature = parseSignature(text)
	if len(c.types) == 1+len(file.Interfaces) {
		return c
	}
	c.signature = signature{}
	for _, super := range append([]classfile.Index{file.Super}, file.Interfaces...) {
		c.types = append(c.types, classType(file.Pool.ClassName(super)))
	}
	return c
}

func (c *class) isEnum() bool { return c.types[0].name == "java/lang/Enum" }

// isOffered reports whether a class or a member is meant for users. Libraries mark what is public only for their own needs.
func isOffered(pool classfile.Pool, attributes classfile.Attributes) bool {
	for annotation := range pool.AnnotationTypes(attributes) {
		if strings.HasSuffix(annotation, "Internal;") || strings.HasSuffix(annotation, "/InternalApi;") {
			return false
		}
	}
	return true
}

// read adds a jar. As on a class path, the first class of a name counts.
func (l library) read(path string, strict bool) error {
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
		if err != nil && !strict { // it may be for another Java, or never be loaded
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %q: %w", path, entry.Name, err)
		}
		if mutf8.ToUTF8(class.Name()) == name && l[class.Name()] == nil { // a loader finds no other
			l[class.Name()] = newClass(class, path)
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
func (l library) isPublic(c *class) bool {
	for range len(l) { // a damaged jar may nest classes in a circle
		nested := c.Pool.InnerClasses(c.Attributes)
		i := slices.IndexFunc(nested, func(n classfile.InnerClass) bool { return c.Pool.ClassName(n.Inner) == c.Name() })
		if !c.Flags.Has(classfile.Public) || c.Flags.Has(classfile.Synthetic) || i >= 0 && !nested[i].Flags.Has(classfile.Public) {
			return false
		}
		if i < 0 {
			return true
		}
		c = l[c.Pool.ClassName(nested[i].Outer)]
		if c == nil {
			return false
		}
	}
	return false
}
