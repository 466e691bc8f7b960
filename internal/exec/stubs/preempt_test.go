package stubs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// declaration returns the source of the type or the constant of that name.
func declaration(t *testing.T, path, name string) (found ast.Expr) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.Name == name {
			return spec.Type
		}
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == name && spec.Values != nil {
			return spec.Values[0]
		}
	}
	t.Fatalf("%s no longer declares %s", path, name)
	return nil
}

// TestGoRuntimeIsAsAssumed compares masm/preempt.go with the source of the Go release that runs the test.
// That polls really let Go's scheduler in is tested in tests/guest.
func TestGoRuntimeIsAsAssumed(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	runtime := filepath.Join(strings.TrimSpace(string(root)), "src", "runtime")
	ours := func(name string) string { return types.ExprString(declaration(t, "../../cpu/masm/preempt.go", name)) }

	if got, want := types.ExprString(declaration(t, filepath.Join(runtime, "stack.go"), "stackPreempt")), "uintptrMask & "+ours("stackPreempt"); got != want {
		t.Errorf("runtime.stackPreempt is %s, not %s", got, want)
	}

	// The fields before stackguard0 are all that its offset depends on.
	structs := filepath.Join(runtime, "runtime2.go")
	g := declaration(t, structs, "g").(*ast.StructType).Fields.List
	if g[1].Names[0].Name != "stackguard0" || types.ExprString(g[0].Type) != "stack" || len(g[0].Names) != 1 {
		t.Fatal("runtime.g no longer starts with stack and stackguard0")
	}
	stack, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(declaration(t, structs, "stack")))
	if err != nil {
		t.Fatal(err)
	}
	if offset := types.SizesFor("gc", "amd64").Sizeof(stack.Type); strconv.FormatInt(offset, 10) != ours("stackGuardOffset") {
		t.Errorf("g.stackguard0 is at %d, not %s", offset, ours("stackGuardOffset"))
	}
}
