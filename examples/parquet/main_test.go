//go:build linux && (amd64 || arm64)

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestRun(t *testing.T) {
	jars := filepath.SplitList(os.Getenv("PARQUET_CLASSPATH"))
	if len(jars) == 0 {
		t.Skip("set PARQUET_CLASSPATH to what bromoctl classpath prints for the libraries in main.go")
	}
	var out strings.Builder
	err := run(t.Context(), bromo.Config{JavaHome: javatest.Home(t), ClassPath: jars}, "volcanoes.parquet", &out)
	want := `{"name": "Bromo", "metres": 2329}
{"name": "Merapi", "metres": 2910}
{"name": "Semeru", "metres": 3676}
`
	if err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", &out, err, want)
	}
}
