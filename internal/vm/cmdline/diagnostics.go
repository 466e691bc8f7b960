package cmdline

import (
	"cmp"
	"slices"
	"strings"
)

// Diagnostics holds the flags of docs/diagnostics.md. Only Steppable changes the code that the VM generates.
type Diagnostics struct {
	CPUProfile, AllocationProfile string // files, or empty
	PerfMap                       bool
	DumpOnOutOfMemory             bool
	HeapDumpPath                  string
	// GCLog is where each collection is logged: stdout, stderr, a file, or empty for nowhere.
	GCLog string
	// Steppable has no flag: bromoctl sets it.
	Steppable bool
}

func (d *Diagnostics) switchFlag(name string) func(on bool) {
	switch name {
	case "DumpPerfMapAtExit":
		return func(on bool) { d.PerfMap = on }
	case "HeapDumpOnOutOfMemoryError":
		return func(on bool) { d.DumpOnOutOfMemory = on }
	}
	return nil
}

func (d *Diagnostics) pathFlag(name string) *string {
	switch name {
	case "CPUProfile":
		return &d.CPUProfile
	case "AllocationProfile":
		return &d.AllocationProfile
	case "HeapDumpPath":
		return &d.HeapDumpPath
	}
	return nil
}

// log takes what follows "-Xlog:", which is selections[:output[:decorators[:options]]]. Only the tag gc has an effect.
func (d *Diagnostics) log(text string) {
	selections, rest, _ := strings.Cut(text, ":")
	if selections == "disable" {
		d.GCLog = ""
	}
	end := ":"
	rest, quoted := strings.CutPrefix(strings.TrimPrefix(rest, "file="), `"`)
	if quoted {
		end = `"`
	}
	output, _, _ := strings.Cut(rest, end)
	output = cmp.Or(output, "stdout")
	for selection := range strings.SplitSeq(strings.ToLower(selections), ",") {
		switch tags, level, _ := strings.Cut(selection, "="); {
		case tags != "gc" && tags != "gc*" && tags != "all":
		case slices.Contains([]string{"", "info", "debug", "trace"}, level):
			d.GCLog = output
		case d.GCLog == output:
			d.GCLog = ""
		}
	}
}
