package files

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/os/policy"
)

// View is all that a confined VM sees, beside its Builtin files: things by the Keys of paths of their own. Where one
// path lies below another, the longer counts. The folders above them exist, and hold nothing else.
type View map[string]Shown

// Key is an absolute path, cleaned and with slashes. That of a root on Windows is its volume.
func Key(whole string) string {
	key := filepath.ToSlash(filepath.Clean(whole))
	return cmp.Or(strings.TrimSuffix(key, "/"), key)
}

// Shown is one of them. It has one of FS, Folder and Itself.
type Shown struct {
	FS fs.FS
	// Folder is a folder of the system, out of which no path and no link leads.
	Folder string
	// Itself shows the system's file or folder of the same path, which is trusted: its links may lead anywhere.
	Itself bool
	// RealPath, if set, is where else the View has the same thing, by a path without links.
	RealPath string
	// Writable lets the VM change a Folder at will, or write to a device that is shown Itself.
	Writable bool
}

// Grants reports whether the View has room for an access to a file.
func (v View) Grants(a policy.Access) bool {
	key := Key(a.Target)
	root, found := longestAbove(v, key)
	switch shown := v[root]; a.Kind {
	case policy.ReadFile:
		return found || isWithin(key, MountPoint) || namesBelow(v, key) != nil
	case policy.WriteFile:
		return shown.Writable
	case policy.ChangeFile:
		return shown.Writable && shown.Folder != ""
	default:
		return false
	}
}

// isWithin reports whether a clean path is a folder's own, or lies below it.
func isWithin(name, folder string) bool {
	rest, found := strings.CutPrefix(name, folder)
	return found && (rest == "" || rest[0] == '/' || folder == "/")
}

// nameWithin is the name of a clean path in a folder that it lies within.
func nameWithin(whole, folder string) string {
	return cmp.Or(strings.TrimPrefix(whole[len(folder):], "/"), ".")
}

// longestAbove finds the key that a clean path lies within.
func longestAbove[T any](paths map[string]T, name string) (_ string, found bool) {
	for end := len(name); end >= 0 && name != ""; end = strings.LastIndexByte(name[:end], '/') {
		above := name[:max(end, 1)]
		if _, found := paths[above]; found {
			return above, true
		}
	}
	return "", false
}

// namesBelow lists what the keys make of a folder.
func namesBelow[T any](paths map[string]T, folder string) (names []string) {
	for whole := range paths {
		if whole != folder && isWithin(whole, folder) {
			name, _, _ := strings.Cut(strings.TrimPrefix(whole[len(folder):], "/"), "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
