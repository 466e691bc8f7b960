package launcher

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceGo has Go collect after a fixed amount of garbage. Its heap holds little that lasts, so by default it would do so
// every few classes; and a larger percentage would multiply the compiler's records of a large program. The library leaves
// this choice to its host.
func paceGo() {
	const garbage, leastPercent, mostPercent = 16 << 20, 50, 300
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(mostPercent)
	afterEachCollection(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*garbage/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
	})
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new(*int), func(struct{}) {
		do()
		afterEachCollection(do)
	}, struct{}{})
}
