//go:build !windows

package files

import "path/filepath"

const mountVolume = ""

// Resolve starts a relative name at a folder. It tidies nothing.
func Resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}
