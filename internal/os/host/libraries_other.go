//go:build !windows

package host

// LibraryPath is where Java looks for a program's native libraries.
func (h *Host) LibraryPath(string) string {
	const usual = "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib"
	if inherited := h.Getenv("LD_LIBRARY_PATH"); inherited != "" {
		return inherited + ":" + usual
	}
	return usual
}
