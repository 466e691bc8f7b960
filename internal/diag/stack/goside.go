package stack

import (
	"path"
	"runtime"
	"slices"
	"strings"
)

// goRuns returns the calling goroutine's functions, from the oldest, in runs. Each run but the last ends in the
// trampoline, and so belongs before an entry frame. The last ends where the runtime calls the debugger.
func goRuns(entryFrames int) [][]string {
	callers := make([]uintptr, 64)
	for runtime.Callers(0, callers) == len(callers) {
		callers = make([]uintptr, 2*len(callers))
	}
	var names []string
	for frames, more := runtime.CallersFrames(callers[:runtime.Callers(0, callers)]), true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		names = append(names, strings.NewReplacer("(*", "", ")", "").Replace(path.Base(strings.ReplaceAll(f.Function, "[...]", ""))))
	}
	runs := [][]string{nil}
	for _, name := range slices.Backward(names) {
		if name == "routines.Runtime.runObserved" { // it is there only because of the debugger
			continue
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], name)
		if name == "stubs.trampoline" {
			runs = append(runs, nil)
		}
	}
	runs = runs[len(runs)-1-entryFrames:] // any before them are another Java thread's
	// How the goroutine came to its first call is the host's business.
	first, last := runs[0], runs[len(runs)-1]
	runs[0] = first[max(slices.IndexFunc(first, func(name string) bool { return strings.HasPrefix(name, "javacalls.") })-1, 0):]
	runs[len(runs)-1] = last[:slices.IndexFunc(last, func(name string) bool {
		return !strings.HasPrefix(name, "stubs.") && !strings.HasPrefix(name, "routines.")
	})]
	return runs
}
