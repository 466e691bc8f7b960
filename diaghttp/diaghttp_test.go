//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package diaghttp_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/diaghttp"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestHandler(t *testing.T) {
	vm, err := bromo.New(t.Context(), bromo.Config{JavaHome: javatest.Home(t), MaxHeap: 32 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer vm.Close()
	mux := http.NewServeMux()
	mux.Handle("/debug/java/", diaghttp.Handler(vm))
	expect := func(method, page string, status int, text string) io.Reader {
		t.Helper()
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(method, "/debug/java/"+page, nil))
		if w.Code != status || !strings.Contains(w.Body.String(), text) {
			t.Errorf("%s %s: got %d %q, want %d and %q", method, page, w.Code, w.Body, status, text)
		}
		return w.Body
	}

	for page, kind := range map[string]string{"profile": "cpu", "allocs": "alloc_space"} {
		if p, err := profile.Parse(expect("GET", page+"?seconds=0.01", http.StatusOK, "")); err != nil || p.SampleType[1].Type != kind {
			t.Errorf("%s: got %v, %v", page, p, err)
		}
	}
	var stats bromo.Stats
	if err := json.NewDecoder(expect("GET", "stats", http.StatusOK, "")).Decode(&stats); err != nil || stats.HeapMax != 32<<20 {
		t.Errorf("got %+v, %v", stats, err)
	}
	expect("GET", "threads", http.StatusOK, `"Reference Handler" #`)
	expect("GET", "", http.StatusOK, "allocs?seconds")
	expect("GET", "heap", http.StatusNotFound, "allocs?seconds")
	expect("POST", "threads", http.StatusMethodNotAllowed, "")
	for _, seconds := range []string{"0", "-1", "NaN", "soon", "3601"} {
		expect("GET", "profile?seconds="+seconds, http.StatusBadRequest, "at most 3600")
	}

	if _, err := vm.StartCPUProfile(io.Discard); err != nil {
		t.Fatal(err)
	}
	expect("GET", "profile", http.StatusServiceUnavailable, "already")
	vm.Close()
	expect("GET", "threads", http.StatusServiceUnavailable, "closed")
}
