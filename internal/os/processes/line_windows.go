package processes

import (
	"golang.org/x/sys/windows"
)

// CommandLine is the text that the process was started with, or is empty where a process is given a list of arguments.
func CommandLine() string { return windows.UTF16PtrToString(windows.GetCommandLine()) }
