package pack

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// providers are modules that no class names, yet whose absence changes what java.base does.
var providers = []string{"jdk.charsets", "jdk.crypto.ec", "jdk.localedata", "jdk.random", "jdk.zipfs"}

// implementations are the modules that are found as services, by the class or package through which a program asks.
var implementations = map[string][]string{
	"javax/tools/ToolProvider":               {"jdk.compiler"},
	"javax/tools/DocumentationTool":          {"jdk.javadoc"},
	"java/util/spi/ToolProvider":             {"jdk.compiler", "jdk.jartool", "jdk.javadoc", "jdk.jdeps"},
	"java/lang/management":                   {"jdk.management"},
	"javax/management/remote":                {"java.management.rmi"},
	"javax/naming":                           {"jdk.naming.dns", "jdk.naming.rmi"},
	"javax/naming/directory":                 {"jdk.naming.dns"},
	"javax/security/auth/login/LoginContext": {"jdk.security.auth"},
	"javax/security/sasl/Sasl":               {"jdk.security.jgss"},
}

const moduleInfo, largestEntry = "module-info.class", 1 << 30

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
	wanted := slices.Clone(providers)
	named := map[string]bool{}
	for _, j := range jars {
		r.Progress("looking for what " + j.name + " needs")
		if err := addNames(j.Reader, named, 0); err != nil {
			return nil, fmt.Errorf("%s: %w", j.name, err)
		}
	}
	for name := range named {
		wanted = append(wanted, implementations[name]...)
		if module, ok := image.ModuleOf(name); ok && !strings.HasPrefix(module, "jdk.incubator.") { // which only an option brings in
			wanted = append(wanted, module)
		}
	}
	wanted = slices.DeleteFunc(wanted, func(module string) bool {
		return !hasClasses(image, module) || slices.Contains(r.OmitModules, module) || isSpared(image, module, r.OmitModules)
	})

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

// addNames adds each class and package that a constant of a class might name, in a jar and in the jars within it.
func addNames(jar *zip.Reader, named map[string]bool, depth int) error {
	const deepest = 3
	for _, f := range jar.File {
		extension := path.Ext(f.Name)
		if extension != ".class" && (extension != ".jar" && extension != ".war" || depth == deepest) {
			continue
		}
		data, err := readEntry(f)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		if extension == ".class" {
			for _, name := range className.FindAll(data, -1) {
				class := strings.ReplaceAll(string(name), ".", "/")
				named[class], named[object.PackageOf(class)] = true, true
			}
		} else if nested, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil { // or else it is mere data
			if err := addNames(nested, named, depth+1); err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
		}
	}
	return nil
}

// hasClasses reports false for a module that the JDK lacks, or keeps only as a name.
func hasClasses(image *jimage.Image, module string) bool {
	_, found, _ := image.Read(module, moduleInfo)
	return found && (module != "jdk.crypto.ec" || isIn(image, "sun/security/ec", module))
}

func isIn(image *jimage.Image, pkg, module string) bool {
	owner, _ := image.ModuleOf(pkg)
	return owner == module
}

// isSpared reports whether a module is one of the implementations, and would bring in one that is to be left out.
func isSpared(image *jimage.Image, module string, omitted []string) bool {
	required, _ := requires(image, module) // a failure shows when it is needed
	return slices.ContainsFunc(slices.Collect(maps.Values(implementations)), func(some []string) bool { return slices.Contains(some, module) }) &&
		slices.ContainsFunc(required, func(other string) bool { return slices.Contains(omitted, other) })
}

func readEntry(f *zip.File) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, largestEntry))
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
