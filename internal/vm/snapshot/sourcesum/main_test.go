package main

import (
	"testing"
	"testing/fstest"
)

func TestChecksumFollowsTheSourceAlone(t *testing.T) {
	sumWith := func(name, content string) uint64 {
		tree := fstest.MapFS{"vm/vm.go": {Data: []byte("package vm")}}
		tree[name] = &fstest.MapFile{Data: []byte(content)}
		sum, err := checksum(tree)
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	for name, counts := range map[string]bool{
		"vm/vm.go":                 true,
		"a/b/c/d/e/deep.go":        true,
		"exec/stubs/trampoline.s":  true,
		"vm/vm_test.go":            false,
		"vm/testdata/program.go":   false,
		"testkit/javatest/java.go": false,
		"vm/snapshot/" + output:    false,
	} {
		if changed := sumWith(name, "one") != sumWith(name, "another"); changed != counts {
			t.Errorf("a change to %s changed the checksum: %t, want %t", name, changed, counts)
		}
	}
}
