// Package census lists the native methods that a JDK declares.
//
// Reaches: nothing.
package census

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jimage"
)

// Method is a native method of the JDK.
type Method struct {
	binding.Name
	Module string
	Static bool
}

// Take returns the native methods of one module, or of all if that is empty, sorted by module and name.
// They share the image's memory.
func Take(image *jimage.Image, module string) ([]Method, error) {
	var methods []Method
	found := false
	for in, path := range image.Entries() {
		if module != "" && in != module || !strings.HasSuffix(path, ".class") {
			continue
		}
		found = true
		class, err := parse(image, in, path)
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", in, path, err)
		}
		for _, m := range class.Methods {
			if m.Flags.Has(classfile.Native) {
				name := binding.Name{Class: class.Name(), Method: class.Pool.UTF8(m.Name), Descriptor: class.Pool.UTF8(m.Descriptor)}
				methods = append(methods, Method{name, in, m.Flags.Has(classfile.Static)})
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("the JDK has no module %q", module)
	}
	slices.SortFunc(methods, func(a, b Method) int {
		return cmp.Or(strings.Compare(a.Module, b.Module), strings.Compare(a.String(), b.String()))
	})
	return methods, nil
}

func parse(image *jimage.Image, module, path string) (*classfile.Class, error) {
	data, _, err := image.Read(module, path)
	if err != nil {
		return nil, err
	}
	return classfile.Parse(data)
}
