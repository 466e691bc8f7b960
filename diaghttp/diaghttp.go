// Package diaghttp serves a VM's profiles, thread dump and statistics over HTTP. It registers nothing by itself:
//
//	mux.Handle("/debug/java/", diaghttp.Handler(vm))
//
// The handler has no access control, and shows the names of the program's classes and threads. Mount it where only
// those who run the program can reach it.
package diaghttp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

const (
	defaultSeconds = 30
	maxSeconds     = 3600

	index = `profile?seconds=30  CPU profile, for go tool pprof
allocs?seconds=30   allocation profile, for go tool pprof
threads             thread dump, in jstack's format
stats               statistics, in JSON
`
)

// Handler answers by the last element of a request's path, so it may be mounted under any prefix:
//
//	profile?seconds=30  a CPU profile of the next seconds
//	allocs?seconds=30   an allocation profile of the next seconds
//	threads             a thread dump
//	stats               [bromo.Stats] in JSON
func Handler(vm *bromo.VM) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if r.Method != http.MethodGet {
			w.Header().Set("Allow", http.MethodGet)
			http.Error(w, "only GET is served", http.StatusMethodNotAllowed)
			return
		}
		switch r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:] {
		case "profile":
			serveProfile(w, r, vm.StartCPUProfile)
		case "allocs":
			serveProfile(w, r, vm.StartAllocationProfile)
		case "threads":
			serve(w, "text/plain; charset=utf-8", vm.DumpThreads)
		case "stats":
			serve(w, "application/json", func(out io.Writer) error {
				stats, err := vm.Stats()
				if err != nil {
					return err
				}
				return json.NewEncoder(out).Encode(stats)
			})
		case "":
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			fmt.Fprint(w, index)
		default:
			http.Error(w, "There is no such page. These exist:\n"+index, http.StatusNotFound)
		}
	})
}

// serve sends what write writes, unless it fails: then the VM has ended, or is busy with another profile.
func serve(w http.ResponseWriter, contentType string, write func(io.Writer) error) {
	var body bytes.Buffer
	if err := write(&body); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = body.WriteTo(w) // it fails only if the client has gone
}

func serveProfile(w http.ResponseWriter, r *http.Request, start func(io.Writer) (func() error, error)) {
	seconds := float64(defaultSeconds)
	if text := r.URL.Query().Get("seconds"); text != "" {
		var err error
		if seconds, err = strconv.ParseFloat(text, 64); err != nil || !(seconds > 0 && seconds <= maxSeconds) {
			http.Error(w, fmt.Sprintf("seconds must be a number above 0 and at most %d", maxSeconds), http.StatusBadRequest)
			return
		}
	}
	length := time.Duration(seconds * float64(time.Second))
	if server, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok && server.WriteTimeout > 0 {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(length + server.WriteTimeout)) // if not, a long profile times out
	}
	serve(w, "application/octet-stream", func(out io.Writer) error {
		stop, err := start(out)
		if err != nil {
			return err
		}
		select {
		case <-time.After(length):
		case <-r.Context().Done():
		}
		return stop()
	})
}
