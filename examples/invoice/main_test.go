//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestValidator(t *testing.T) {
	v, err := newValidator(t.Context(), bromo.Config{JavaHome: javatest.Home(t), ClassPath: []string{javatest.Saxon(t)}})
	if err != nil {
		t.Fatal(err)
	}
	defer v.vm.Close()
	sample, err := os.ReadFile("invoice.xml")
	if err != nil {
		t.Fatal(err)
	}
	var requests sync.WaitGroup
	for _, c := range []struct {
		from, to string
		status   int
		answer   string
	}{
		{"", "", http.StatusOK, "The invoice is valid."},
		{"30.30", "30.31", http.StatusUnprocessableEntity, "The total is 30.31, but the lines add up to 30.3."},
		{"03-31", "02-28", http.StatusUnprocessableEntity, "It is due before it was issued."},
		{"invoice", "order", http.StatusUnprocessableEntity, "not an invoice"},
		{"03-31", "03-32", http.StatusBadRequest, "Invalid date"},
		{"</invoice>", "", http.StatusBadRequest, "must start and end within the same entity"},
		{"<invoice", "<!DOCTYPE invoice><invoice", http.StatusBadRequest, "DOCTYPE is disallowed"},
	} {
		requests.Go(func() {
			w := httptest.NewRecorder()
			v.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.ReplaceAll(string(sample), c.from, c.to))))
			if w.Code != c.status || !strings.Contains(w.Body.String(), c.answer) {
				t.Errorf("with %q for %q: got %d %q, want %d %q", c.to, c.from, w.Code, w.Body, c.status, c.answer)
			}
		})
	}
	requests.Wait()
}
