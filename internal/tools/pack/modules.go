package pack

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// providers are modules that no class names, yet whose absence changes what java.base does.
var providers = []string{"jdk.charsets", "jdk.localedata", "jdk.zipfs"}

const moduleInfo = "module-info.class"

// neededModules returns the modules whose classes the jars name, those that were asked for, and all that these require.
func neededModules(data []byte, jars []*jar, r Request) ([]string, error) {
	image, err := jimage.Open(data)
	if err != nil {
		return nil, err
	}
	exists := func(module string) bool {
		_, found, _ := image.Read(module, moduleInfo)
		return found
	}
	asked := slices.Clone(r.AddModules)
	for _, p := range r.Java.Properties {
		if strings.HasPrefix(p.Name, "jdk.module.addmods.") {
			asked = append(asked, strings.Split(p.Value, ",")...)
		}
	}
	for _, module := range slices.Concat(asked, r.OmitModules) {
		if !exists(module) {
			return nil, fmt.Errorf("the JDK has no module %q", module)
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(providers), func(module string) bool { return !exists(module) })
	packages := map[string]bool{}
	for _, j := range jars {
		r.Progress("looking for what " + j.name + " needs")
		if err := j.addPackages(packages); err != nil {
			return nil, err
		}
	}
	for name := range packages {
		if module, ok := image.ModuleOf(name); ok && !strings.HasPrefix(module, "jdk.incubator.") { // which only an option brings in
			wanted = append(wanted, module)
		}
	}
	wanted = slices.DeleteFunc(wanted, func(module string) bool { return slices.Contains(r.OmitModules, module) })

	needed := map[string]bool{}
	for queue := slices.Concat([]string{"java.base"}, asked, wanted); len(queue) > 0; queue = queue[1:] {
		if module := queue[0]; !needed[module] {
			needed[module] = true
			required, err := requires(image, module)
			if err != nil {
				return nil, fmt.Errorf("the JDK's module %s is damaged: %w", module, err)
			}
			if i := slices.IndexFunc(required, func(other string) bool { return slices.Contains(r.OmitModules, other) }); i >= 0 {
				return nil, fmt.Errorf("cannot omit %s: %s requires it", required[i], module)
			}
			queue = append(queue, required...)
		}
	}
	return slices.Sorted(maps.Keys(needed)), nil
}

// className matches a name, a type in a descriptor, and a text for Class.forName.
var className = regexp.MustCompile(`(?:java|javax|jdk|sun|com|org|netscape)(?:[./]\w+){2,}`)

// addPackages adds each package that a constant of a class might name.
func (j *jar) addPackages(packages map[string]bool) error {
	for _, f := range j.File {
		if !strings.HasSuffix(f.Name, ".class") {
			continue
		}
		data, err := readEntry(f)
		if err != nil {
			return fmt.Errorf("%s in %s: %w", f.Name, j.name, err)
		}
		for _, name := range className.FindAll(data, -1) {
			packages[object.PackageOf(strings.ReplaceAll(string(name), ".", "/"))] = true
		}
	}
	return nil
}

func readEntry(f *zip.File) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, classfile.MaxSize))
}

// requires lists the modules without which one cannot be resolved (JVMS 4.7.25).
func requires(image *jimage.Image, module string) (names []string, err error) {
	data, _, err := image.Read(module, moduleInfo)
	if err != nil {
		return nil, err
	}
	class, err := classfile.Parse(data)
	if err != nil {
		return nil, err
	}
	const countAt, entrySize, staticPhase = 6, 6, 0x40
	pool := class.Pool
	body, _ := pool.Attribute(class.Attributes, "Module")
	u2 := func(b []byte, at int) classfile.Index { return classfile.Index(binary.BigEndian.Uint16(b[at:])) }
	for i := range int(u2(body, countAt)) {
		if at := countAt + 2 + i*entrySize; u2(body, at+2)&staticPhase == 0 {
			names = append(names, pool.ModuleName(u2(body, at)))
		}
	}
	return names, nil
}
