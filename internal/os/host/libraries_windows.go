package host

import (
	"path/filepath"
	"strings"
)

// LibraryPath is where Java looks for a program's native libraries.
func (h *Host) LibraryPath(javaHome string) string {
	root, libraries := h.Machine.Folders()
	return strings.Join([]string{filepath.Join(javaHome, "bin"), root + `\Sun\Java\bin`, libraries, root, h.Getenv("PATH"), "."}, ";")
}
