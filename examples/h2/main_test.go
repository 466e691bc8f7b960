//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"strings"
	"testing"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	err := run(t.Context(), bromo.Config{JavaHome: javatest.Home(t), ClassPath: []string{javatest.H2(t)}}, &out)
	if want := "Bromo: 2329 m\nMerapi: 2910 m\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", &out, err, want)
	}
}
