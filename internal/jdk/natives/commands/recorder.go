package commands

import (
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/recorder"
)

// ofRecorder has the commands of Flight Recorder, whose options the JDK reads.
func ofRecorder() (list []command) {
	for _, c := range [][2]string{{"Start", "Start a recording."}, {"Stop", "Stop a recording."}, {"Dump", "Copy a recording to a file."},
		{"Check", "List the recordings."}, {"View", "Show a table of recorded events."}, {"Configure", "Print or set the recorder's options."}} {
		list = append(list, command{name: "JFR." + strings.ToLower(c[0]), description: c[1], parameters: []string{"options?"},
			runRaw: func(e *binding.Env, options string) (string, error) {
				return joinLines(recorder.Run(e, c[0], options, recorder.FromTool()))
			}})
	}
	return list
}

func joinLines(lines []string, err error) (string, error) {
	return strings.Join(append(lines, ""), "\n"), err
}
