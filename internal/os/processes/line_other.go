//go:build !windows

package processes

// CommandLine is documented for Windows.
func CommandLine() string { return "" }
