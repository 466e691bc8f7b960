// Package known has the profiles of the JDKs: every field of their class libraries that Bromo reads or writes by name.
//
// The rest of the VM names a field by its variable here, and so need not know which JDK it runs. The profile is checked
// against the JDK's class files before a cold boot, so a JDK that differs is refused with a message, not found out later.
package known

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jimage"
)

// Field stands for a field of the class library. It is a small number, by which a VM remembers the field's offset.
type Field uint16

// MaxFields bounds those numbers.
const MaxFields = 512

// Declaration says where a Field is.
type Declaration struct {
	Class, Name string
	Descriptor  string // empty for a field that the VM adds to the class
}

// declarations is filled as the package's variables are initialized, in the same order in every build of one source.
var declarations = make([]Declaration, 0, MaxFields)

func field(class, name, descriptor string) Field {
	declarations = append(declarations, Declaration{class, name, descriptor})
	return Field(len(declarations) - 1)
}

// Declaration describes the field.
func (f Field) Declaration() Declaration { return declarations[f] }

// Check fails unless an image has each field of the profile, with its type. It passes over the modules that it lacks.
func Check(image *jimage.Image, jdk JDK) error {
	differences, found := profiles[jdk]
	if !found {
		return fmt.Errorf("its class library is that of Java %d", jdk)
	}
	var profile []Declaration
	for i, d := range declarations {
		if differences.has(Field(i)) {
			profile = append(profile, d)
		}
	}
	return check(image, profile)
}

func check(image *jimage.Image, profile []Declaration) error {
	var lacking []string
	var class *classfile.Class
	for i, d := range profile {
		if i == 0 || d.Class != profile[i-1].Class {
			var err error
			if class, err = readClass(image, d.Class); err != nil {
				return fmt.Errorf("its class %s %w", dotted(d.Class), err)
			}
		}
		if class != nil && d.Descriptor != "" && !d.isIn(class) {
			lacking = append(lacking, fmt.Sprintf("%s.%s:%s", dotted(d.Class), d.Name, d.Descriptor))
		}
	}
	if lacking != nil {
		return fmt.Errorf("it lacks the fields %s", strings.Join(lacking, ", "))
	}
	return nil
}

func dotted(class string) string { return strings.ReplaceAll(class, "/", ".") }

// readClass gives nil for a class of a module that the image lacks.
func readClass(image *jimage.Image, name string) (*classfile.Class, error) {
	module, found := image.ModuleOf(name[:strings.LastIndexByte(name, '/')])
	if !found {
		return nil, nil
	}
	data, found, err := image.Read(module, name+".class")
	if err == nil && !found {
		return nil, errors.New("is missing")
	}
	var class *classfile.Class
	if err == nil {
		class, err = classfile.Parse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return class, nil
}

func (d Declaration) isIn(class *classfile.Class) bool {
	return slices.ContainsFunc(class.Fields, func(f classfile.Member) bool {
		return class.Pool.UTF8(f.Name) == d.Name && class.Pool.UTF8(f.Descriptor) == d.Descriptor
	})
}
