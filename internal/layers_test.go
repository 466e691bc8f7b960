// Package internal holds the tests of the layout as a whole.
package internal

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const prefix = "github.com/bromovm/bromo/internal/"

// layers are the folders of internal, from the top. docs/architecture.md draws them.
var layers = []string{"testkit", "tools", "embed", "startup", "vm", "jdk", "diag", "jit", "exec", "classes", "runtime", "cpu", "os", "format"}

// eachImport passes on what each file of the product imports. Tests may import anything.
func eachImport(t *testing.T, visit func(file, imported string)) {
	eachFile(t, func(file string) {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range parsed.Imports {
			visit(file, strings.Trim(spec.Path.Value, `"`))
		}
	})
}

func eachFile(t *testing.T, visit func(file string)) {
	count := 0
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		if path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") && !strings.Contains(file, "testdata/") {
			count++
			visit(file)
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d files: %v", count, err)
	}
}

func layerOf(file string) int {
	top, _, _ := strings.Cut(file, "/")
	return slices.Index(layers, top)
}

func TestImportsPointDown(t *testing.T) {
	eachImport(t, func(file, imported string) {
		inner, isInternal := strings.CutPrefix(imported, prefix)
		switch {
		case layerOf(file) < 0:
			t.Errorf("%s is in no layer", file)
		case isInternal && layerOf(inner) < layerOf(file):
			t.Errorf("%s imports %s, which is above it", file, inner)
		}
	})
}

// Outside the CPUs' own packages, only a file that Go builds for one CPU alone may name it.
func TestOnlyCPUPackagesNameACPU(t *testing.T) {
	eachImport(t, func(file, imported string) {
		namesCPU := slices.ContainsFunc([]string{"x86", "amd64", "arm64"}, func(cpu string) bool { return strings.Contains(imported, cpu) })
		mayName := strings.HasPrefix(file, "cpu/") || regexp.MustCompile(`_(x86|amd64|arm64)\.go$`).MatchString(file)
		if namesCPU && !mayName {
			t.Errorf("%s imports %s", file, imported)
		}
	})
}

func TestEveryPackageSaysWhatBelongsInIt(t *testing.T) {
	described := map[string]bool{}
	eachFile(t, func(file string) {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		described[path.Dir(file)] = described[path.Dir(file)] || parsed.Doc != nil
	})
	for folder, ok := range described {
		if !ok {
			t.Errorf("%s has no package comment", folder)
		}
	}
}

// preparers work for the user before a VM has a Host, or after: they find a JDK, read options, and keep snapshots and
// bundles. They may use Go's portable package os. No Java program can steer them.
var preparers = []string{"testkit/", "tools/", "startup/", "jdk/javahome/", "vm/cmdline/", "vm/snapshot", "vm/sources/", "vm/sandbox/", "vm/bootpath.go",
	"embed/guest/config.go", "exec/binding/gen/"}

// The natives of Linux's class library pass on the system's constants and structures, and so may name those.
func TestOnlyTheSystemLayerMakesSystemCalls(t *testing.T) {
	reaches := regexp.MustCompile(`^(os\.[A-Z]|exec\.|signal\.|user\.|net\.(Dial|Listen|Lookup|Interface)|zip\.OpenReader|filepath\.(Abs|Eval|Glob|Walk))`)
	harmless := []string{"unix.Errno", "posix.Errno", "unix.ByteSliceToString", "os.Getpagesize"}
	eachFile(t, func(file string) {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		isPreparer := slices.ContainsFunc(preparers, func(start string) bool { return strings.HasPrefix(file, start) })
		for _, call := range importedCalls(parsed) {
			isRaw := strings.HasPrefix(call, "unix.") || strings.HasPrefix(call, "syscall.") || strings.HasPrefix(call, "windows.") || strings.HasPrefix(call, "posix.")
			if (isRaw || reaches.MatchString(call) && !isPreparer) && !strings.HasPrefix(file, "os/") && !slices.Contains(harmless, call) {
				t.Errorf("%s calls %s", file, call)
			}
		}
	})
}

// importedCalls lists the calls of functions of other packages, as "package.Function".
func importedCalls(file *ast.File) (calls []string) {
	for node := range ast.Preorder(file) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			continue
		}
		if function, ok := call.Fun.(*ast.SelectorExpr); ok {
			if owner, ok := function.X.(*ast.Ident); ok && owner.Obj == nil { // it is declared nowhere in the file
				calls = append(calls, owner.Name+"."+function.Sel.Name)
			}
		}
	}
	return calls
}

// A native reaches the system only through the parts of its Host. The comment of its package lists those.
func TestNativesStateWhatTheyReach(t *testing.T) {
	statement, use := regexp.MustCompile(`(?m)^// Reaches: (.*)\.$`), regexp.MustCompile(`\bHost\.([A-Z]\w*)`)
	stated, used := map[string]string{}, map[string][]string{}
	eachFile(t, func(file string) {
		if isNative, _ := path.Match("jdk/natives/*/*", file); !isNative {
			return
		}
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		folder := path.Dir(file)
		if match := statement.FindSubmatch(source); match != nil {
			stated[folder] = string(match[1])
		}
		parts := used[folder]
		for _, match := range use.FindAllStringSubmatch(string(source), -1) {
			switch part := match[1]; part {
			case "Environ", "Getenv":
				parts = append(parts, "Environment")
			case "Guard":
			default:
				parts = append(parts, part)
			}
		}
		used[folder] = parts
	})
	for folder, parts := range used {
		slices.Sort(parts)
		if want := cmp.Or(strings.Join(slices.Compact(parts), ", "), "nothing"); stated[folder] != want {
			t.Errorf("the package comment of %s must end with the line: // Reaches: %s.", folder, want)
		}
	}
}
