package host

import (
	"cmp"
	"io"
	"io/fs"
	"os"

	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/private"
)

// Output reaches the files that the VM writes for itself: logs, profiles, reports and heap dumps. Flags and the Go
// program name them, so they are the system's own, outside any View and Policy.
type Output struct{ dir string }

// Output returns that part of the Host. A relative name starts at the VM's working directory.
func (h *Host) Output() Output { return Output{cmp.Or(h.outputDir, ".")} }

func (o Output) path(name string) string {
	return files.Resolve(o.dir, name)
}

// Create makes a file, or empties the one that is there.
func (o Output) Create(name string) (io.WriteCloser, error) {
	return os.OpenFile(o.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
}

// CreatePrivate makes a file that only the user can read. It refuses whatever is there, such as a planted link.
func (o Output) CreatePrivate(name string) (io.WriteCloser, error) {
	return private.Create(o.path(name), 0o600)
}

// Stat describes a file, or a link itself unless it leads to a folder.
func (o Output) Stat(name string) (fs.FileInfo, error) {
	if info, err := os.Stat(o.path(name)); err != nil || info.IsDir() {
		return info, err
	}
	return os.Lstat(o.path(name))
}

// Rename replaces one file by another.
func (o Output) Rename(from, to string) error { return os.Rename(o.path(from), o.path(to)) }

// Remove removes a file.
func (o Output) Remove(name string) error { return os.Remove(o.path(name)) }
