//go:build !windows

package files

import "path/filepath"

const mountVolume = ""

// HarmlessDevices are those that every confined VM may read and write.
func HarmlessDevices() []string { return []string{"/dev/null", "/dev/random", "/dev/urandom"} }

// Resolve starts a relative name at a folder. It tidies nothing.
func Resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}
