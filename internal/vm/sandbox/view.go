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

// NewView shows a VM its code, its temporary folder, the harmless devices, and what the Config grants. On Windows, a path
// with no drive is on that of the working directory, as it is to Java.
func NewView(c *Config, code Code, workingDir, tempDir string) (files.View, error) {
	keyOf := func(at string) string { return files.Key(files.Resolve(workingDir, at)) }
	view := files.View{keyOf(TempDir): {Folder: tempDir, Writable: true}, keyOf(code.JavaHome): {Itself: true}}
	for _, device := range files.HarmlessDevices() {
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
		if err := checkPlace(at, keyOf(at), tree == nil); err != nil {
			return nil, err
		}
		view[keyOf(at)] = files.Shown{FS: tree}
	}
	for at, folder := range c.Write {
		if err := checkPlace(at, keyOf(at), folder == ""); err != nil {
			return nil, err
		}
		view[keyOf(at)] = files.Shown{Folder: folder, Writable: true}
	}
	return view, nil
}

func isBuiltin(name string) bool { return strings.HasPrefix(name+"/", files.MountPoint+"/") }

func checkPlace(at, key string, isEmpty bool) error {
	switch {
	case !filepath.IsAbs(at) && !path.IsAbs(filepath.ToSlash(at)) || isBuiltin(key):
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
	view[files.Key(resolved)] = shown
	if resolved != name {
		shown.RealPath = resolved
		view[files.Key(name)] = shown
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
