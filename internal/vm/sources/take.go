package sources

import (
	"archive/zip"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/jarfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

type taker struct {
	Record
	seen map[string]bool
	// searched is the class path with what its manifests add, in the order of the search.
	searched []entry
}

type entry struct {
	path     string
	isFolder bool
}

// Take records the sources of a VM whose world is stopped. The paths are absolute.
func Take(loaders *loader.Registry, classPath, modulePath []string) (Record, error) {
	t := &taker{seen: map[string]bool{}}
	for _, path := range classPath {
		t.addToClassPath(path)
	}
	for _, path := range modulePath {
		t.addToModulePath(path)
	}
	for c := range loaders.Classes {
		if c.Is(object.Trusted|object.Hidden) || c.IsArray() {
			continue
		}
		if err := t.addClass(c); err != nil {
			return Record{}, err
		}
	}
	return t.Record, nil
}

// OfJars records some jars, and what their manifests add.
func OfJars(paths []string) Record {
	t := &taker{seen: map[string]bool{}}
	for _, path := range paths {
		t.addToClassPath(path)
	}
	return t.Record
}

// isNew reports whether a path on the disk is met for the first time.
func (t *taker) isNew(path string) bool {
	isNew := !t.seen[path] && !host.IsMounted(path)
	t.seen[path] = true
	return isNew
}

func (t *taker) addFile(path string, mayVanish bool) {
	if f, err := describe(path); err == nil {
		f.MayVanish = mayVanish
		t.Files = append(t.Files, f)
	} else if !mayVanish && !exists(path) {
		t.Absent = append(t.Absent, path)
	}
}

func (t *taker) addToClassPath(path string) {
	resolved, err := filepath.EvalSymlinks(path) // as the JDK does, so this is what a class gives as its source
	if err != nil {
		resolved = path
	}
	if !t.isNew(resolved) {
		return
	}
	t.searched = append(t.searched, entry{resolved, isFolder(resolved)})
	if isFolder(resolved) {
		t.Folders = append(t.Folders, resolved)
		t.addLinkedFolder(path, resolved)
		return
	}
	t.addFile(path, false)
	jar, err := zip.OpenReader(path)
	if err != nil {
		return // the JDK passes over it too
	}
	defer jar.Close()
	manifest, _ := jarfile.ReadManifest(&jar.Reader) // likewise
	for _, added := range manifest.ClassPath(resolved) {
		t.addToClassPath(added)
	}
}

func (t *taker) addLinkedFolder(path, resolved string) {
	if path != resolved {
		t.Links = append(t.Links, Link{path, resolved})
	}
}

func (t *taker) addToModulePath(path string) {
	modules := []string{path}
	if isFolder(path) && !exists(filepath.Join(path, moduleInfo)) {
		modules = modulesIn(path)
		t.ModuleFolders = append(t.ModuleFolders, Folder{path, modules})
	}
	for _, module := range modules {
		if isFolder(module) {
			module = filepath.Join(module, moduleInfo)
		}
		if t.isNew(module) {
			t.addFile(module, false)
		}
	}
}

func (t *taker) addClass(c *object.Class) error {
	source, name := sourceOf(c), filepath.FromSlash(mutf8.ToUTF8(c.Name()))+".class"
	byJDK := c.DefiningLoader().Object().Class().Name() == "jdk/internal/loader/ClassLoaders$AppClassLoader"
	if source == "" {
		return nil
	}
	if byJDK {
		t.addShadows(strings.TrimSuffix(source, separator), name)
	}
	if !strings.HasSuffix(source, separator) {
		if t.isNew(source) {
			t.addFile(source, !byJDK)
		}
		return nil
	}
	// A class that the program generates has the source of a neighbour, and no file. Its own loaders may also change one.
	f, err := describe(filepath.Join(source, name))
	f.MayVanish = !byJDK
	switch {
	case err != nil:
	case f.Sum == sumOf(c.First.Untransformed()):
		t.Files = append(t.Files, f)
	case byJDK:
		return fmt.Errorf("%s has changed since it was loaded", f.Path)
	}
	return nil
}

// addShadows notes that no folder before a class's source has the class. A package that is absent stands for its classes.
func (t *taker) addShadows(source, name string) {
	at := slices.IndexFunc(t.searched, func(e entry) bool { return e.path == source })
	for _, earlier := range t.searched[:max(at, 0)] {
		path := filepath.Join(earlier.path, name)
		if !earlier.isFolder || exists(path) {
			continue
		}
		for parent := filepath.Dir(path); parent != earlier.path && !exists(parent); parent = filepath.Dir(path) {
			path = parent
		}
		if t.isNew(path) {
			t.Absent = append(t.Absent, path)
		}
	}
}

const separator = string(filepath.Separator)

// sourceOf is the path of the jar or folder that a class's protection domain names, or "". A folder's ends with a separator.
func sourceOf(c *object.Class) string {
	o := c.Mirror().Get()
	for _, f := range []known.Field{known.ClassProtectionDomain, known.ProtectionDomainCodeSource, known.CodeSourceLocation} {
		o = o.Field(f)
		if o.IsNull() {
			return ""
		}
	}
	path, err := url.PathUnescape(o.Field(known.URLPath).Text())
	if err != nil || o.Field(known.URLProtocol).Text() != "file" {
		return ""
	}
	return jarfile.FileOf(path)
}
