package jfr

import (
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// A class has no attribute at all after javac -g:none or jlink --strip-debug, and a native method never has one.
func TestCompleteNeedsNoAttributes(t *testing.T) {
	var x extension
	x.constants = 1
	name, run, void := x.text("Bare"), x.text("run"), x.text("()V")
	x.entries = appendShorts(append(x.entries, byte(classfile.TagClass)), name)
	head := slices.Concat(appendShorts(nil, 0xcafe, 0xbabe, 0, 61, x.constants+1), x.entries, appendShorts(nil, int(classfile.Public), x.constants, x.constants, 0, 0))
	for count, methods := range [][]byte{appendShorts(nil, 0), appendShorts(nil, 1, int(classfile.Native), run, void, 0)} {
		bare, err := classfile.Parse(slices.Concat(head, methods, appendShorts(nil, 0)))
		if err != nil {
			t.Fatal(err)
		}
		complete, err := classfile.Parse(Complete(bare, false))
		if err != nil || len(complete.Fields) != 3 || len(complete.Methods) != count+5 {
			t.Errorf("with %d methods: %+v, %v", count, complete, err)
		}
	}
}
