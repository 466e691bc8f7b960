package known

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/classtest"
)

func TestTheProfileFitsTheJDK(t *testing.T) {
	image := classtest.OpenJDK(t).Image
	jdk, err := JDKOf(image)
	if err != nil {
		t.Fatal(err)
	}
	if err := Check(image, jdk); err != nil || len(declarations) > MaxFields {
		t.Fatalf("%d fields: %v", len(declarations), err)
	}
	for _, d := range declarations {
		if class, _ := readClass(image, d.Class); class == nil {
			t.Errorf("no module has %s", d.Class)
		}
	}
}

func TestAnotherJDKIsRefusedWithTheCause(t *testing.T) {
	image := classtest.OpenJDK(t).Image
	for d, want := range map[Declaration]string{
		{"java/lang/Thread", "gone", "I"}:   "lacks the fields java.lang.Thread.gone:I",
		{"java/lang/Thread", "tid", "I"}:    "lacks the fields java.lang.Thread.tid:I",
		{"java/lang/Gone", "field", "I"}:    "java.lang.Gone is missing",
		{"absent/module/Any", "field", "I"}: "<nil>",
	} {
		if got := fmt.Sprint(check(image, []Declaration{d})); !strings.Contains(got, want) {
			t.Errorf("%v: got %s, want %s", d, got, want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for image := classtest.OpenJDK(b).Image; b.Loop(); {
		_ = Check(image, JDK25)
	}
}
