//go:build amd64 || arm64

package masm

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"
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

func TestAnotherLayoutOfGoroutinesIsNoticed(t *testing.T) {
	if err := CheckGoRuntime(); err != nil {
		t.Fatal(err)
	}
	g, sp := readGoroutine()
	for name, other := range map[string]goroutine{
		"a field before the stack": {1, g.stackLow, int64(g.stackHigh)},
		"a field before the guard": {g.stackLow, g.stackHigh, 0},
		"a pointer in its place":   {g.stackLow, g.stackHigh, int64(g.stackHigh + 64)},
	} {
		if other.describes(sp) {
			t.Errorf("%s passes", name)
		}
	}
}

// TestGoRuntimeIsAsAssumed compares preempt.go with the source of the Go release that runs the test.
// That polls really let Go's scheduler in is tested in tests/guest.
func TestGoRuntimeIsAsAssumed(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	runtime := filepath.Join(strings.TrimSpace(string(root)), "src", "runtime")

	sentinel := types.ExprString(declaration(t, filepath.Join(runtime, "stack.go"), "stackPreempt"))
	if !strings.HasPrefix(sentinel, "uintptrMask & -") {
		t.Errorf("runtime.stackPreempt is %s, which is not negative", sentinel)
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
	if got, want := types.SizesFor("gc", "amd64").Sizeof(stack.Type), unsafe.Offsetof(goroutine{}.stackGuard); got != int64(want) {
		t.Errorf("g.stackguard0 is at %d, not %d", got, want)
	}
}
