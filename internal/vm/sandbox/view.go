package sandbox

import (
	"archive/zip"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/jarfile"
	"github.com/bromovm/bromo/internal/os/files"
)

// TempDir is where a VM sees its private temporary folder.
const TempDir = "/tmp"

// Code is what a VM runs, by the system's absolute paths.
type Code struct {
	JavaHome string
	Paths    []string // of the class path and the module path
	// Jars, if not nil, are all that those lead to, so that no manifest need be read.
	Jars []string
}

// NewView shows a VM its code, its temporary folder, the harmless devices, and what the Config grants.
func NewView(c *Config, code Code, tempDir string) (files.View, error) {
	view := files.View{TempDir: {Folder: tempDir, Writable: true}, code.JavaHome: {Itself: true}}
	for _, device := range []string{"/dev/null", "/dev/random", "/dev/urandom"} {
		view[device] = files.Shown{Itself: true, Writable: true}
	}
	for _, name := range slices.Concat(code.Paths, code.Jars, c.ReadFiles) {
		show(view, name)
	}
	if code.Jars == nil {
		seen := map[string]bool{}
		for _, name := range code.Paths {
			showNamedJars(view, name, seen)
		}
	}
	maps.DeleteFunc(view, func(at string, _ files.Shown) bool { return isBuiltin(at) })
	for at, tree := range c.Read {
		if err := checkPlace(at, tree == nil); err != nil {
			return nil, err
		}
		view[path.Clean(at)] = files.Shown{FS: tree}
	}
	for at, folder := range c.Write {
		if err := checkPlace(at, folder == ""); err != nil {
			return nil, err
		}
		view[path.Clean(at)] = files.Shown{Folder: folder, Writable: true}
	}
	return view, nil
}

func isBuiltin(name string) bool { return strings.HasPrefix(name+"/", files.MountPoint+"/") }

func checkPlace(at string, isEmpty bool) error {
	switch {
	case !path.IsAbs(at) || isBuiltin(path.Clean(at)):
		return fmt.Errorf("the sandbox cannot show files at %q: give an absolute path outside %s", at, files.MountPoint)
	case isEmpty:
		return fmt.Errorf("the sandbox has nothing to show at %s", at)
	default:
		return nil
	}
}

// show adds a file or a folder for reading, at its path and at the one that links in that path lead to.
func show(view files.View, name string) {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return // the JDK passes over it too
	}
	shown := files.Shown{Itself: true}
	if info, err := os.Stat(resolved); err != nil || info.IsDir() {
		shown = files.Shown{Folder: resolved}
	}
	view[resolved] = shown
	if resolved != name {
		shown.RealPath = resolved
		view[name] = shown
	}
}

// showNamedJars follows a jar's Class-Path, but only to other jars: a library must not grant itself a folder.
func showNamedJars(view files.View, name string, seen map[string]bool) {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return
	}
	if seen[resolved] {
		show(view, name)
		return
	}
	jar, err := zip.OpenReader(resolved)
	if err != nil {
		return
	}
	defer jar.Close()
	manifest, _ := jarfile.ReadManifest(&jar.Reader) // without one it names nothing
	seen[resolved] = true
	show(view, name)
	for _, named := range manifest.ClassPath(resolved) {
		if strings.EqualFold(filepath.Ext(named), ".jar") {
			showNamedJars(view, filepath.Clean(named), seen)
		}
	}
}
