package cmdline

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/jit/tuning"
)

// Frozen is the part of the Options that shapes a VM's classes and code, and so is fixed in a snapshot of it.
type Frozen struct {
	Execution                          Execution
	Verify                             Verify
	Assertions                         Assertions
	Compiler                           tuning.Flags
	EnablePreview, DisableFinalization bool
	Modules                            []Property
}

// IsAboutModules reports whether the property stands for an option of the module system.
func (p Property) IsAboutModules() bool { return strings.HasPrefix(p.Name, "jdk.module.") }

// Frozen returns that part of the options.
func (o *Options) Frozen() Frozen {
	f := Frozen{o.Execution, o.Verify, o.Assertions, o.Compiler, o.EnablePreview, o.DisableFinalization, nil}
	f.Compiler.Print, f.Compiler.Dump, f.Compiler.CodeCacheSize = false, nil, 0
	for _, p := range o.Properties {
		if p.IsAboutModules() {
			f.Modules = append(f.Modules, p)
		}
	}
	return f
}

// Under returns the options of a VM that starts from a snapshot. A frozen option may be left out, or else repeated.
func (o Options) Under(f Frozen) (*Options, error) {
	given, fixed := reflect.ValueOf(o.Frozen()), reflect.ValueOf(f)
	for i, about := range []string{"-Xint and -Xcomp", "verification", "assertions", "the compiler", "preview features", "finalization", "modules"} {
		if !given.Field(i).IsZero() && !reflect.DeepEqual(given.Field(i).Interface(), fixed.Field(i).Interface()) {
			return nil, fmt.Errorf("it was taken with other options for %s", about)
		}
	}
	if len(o.BootClassPath)+len(o.Patches) > 0 {
		return nil, fmt.Errorf("it cannot be used with %s", BootPaths)
	}
	f.Compiler.Print, f.Compiler.Dump, f.Compiler.CodeCacheSize = o.Compiler.Print, o.Compiler.Dump, o.Compiler.CodeCacheSize
	o.Execution, o.Verify, o.Assertions, o.Compiler = f.Execution, f.Verify, f.Assertions, f.Compiler
	o.EnablePreview, o.DisableFinalization = f.EnablePreview, f.DisableFinalization
	o.Properties = slices.DeleteFunc(slices.Clone(o.Properties), Property.IsAboutModules)
	return &o, nil
}

// BootPaths names the options that give the boot loader files of its own, which a snapshot cannot keep.
const BootPaths = "-Xbootclasspath/a or --patch-module"

// ShapesBoot reports whether the JDK reads the property as it boots, and its value tends to be the same from run to run.
// Such properties tell one boot snapshot from another.
func (p Property) ShapesBoot() bool {
	for _, prefix := range []string{"jdk.module.", "sun.java.launcher", "user.language", "user.country", "user.region", "user.script",
		"user.variant", "user.extensions", "user.timezone", "java.locale.", "java.library.path", DirectMemoryProperty,
		"java.lang.Integer.IntegerCache.high"} {
		if strings.HasPrefix(p.Name, prefix) {
			return true
		}
	}
	of, isEncoding := strings.CutSuffix(p.Name, ".encoding")
	return isEncoding && slices.Contains([]string{"file", "stdin", "stdout", "stderr", "sun.stdout", "sun.stderr", "sun.jnu"}, of)
}

// DescribesVM reports whether the property is one that only the VM sets, whatever the command line says.
func (p Property) DescribesVM() bool {
	return slices.Contains([]string{"java.vm.name", "java.vm.version", "java.vm.vendor", "java.vm.specification.name",
		"java.vm.specification.version", "java.vm.specification.vendor", "jdk.debug"}, p.Name)
}
