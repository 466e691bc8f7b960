package pack

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/jarfile"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// jar is an entry of the class path. A folder becomes one.
type jar struct {
	*zip.Reader
	name, source string
	data         []byte
	manifest     jarfile.Manifest
}

// gatherer reads a class path and the jars that its manifests add, in the order in which the JDK searches them. It takes a
// folder only if the user has named it: a manifest's is often ".", which holds whatever happens to lie beside the jar.
type gatherer struct {
	Request
	named, seen map[string]bool
	jars        []*jar
	leftOut     []string
}

func gatherJars(classPath []string, r Request) (*gatherer, error) {
	g := &gatherer{Request: r, named: map[string]bool{}, seen: map[string]bool{}}
	var paths []string
	for _, given := range slices.Concat(classPath, r.Include) {
		if given == "" {
			g.leftOut = append(g.leftOut, `the working directory, for which an empty entry of the class path stands; to pack it, write "."`)
			continue
		}
		path, err := filepath.EvalSymlinks(given)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, err
		}
		g.named[path], paths = true, append(paths, path)
	}
	for _, path := range paths {
		if err := g.add(path); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (g *gatherer) add(path string) error {
	if g.seen[path] {
		return nil
	}
	g.seen[path] = true
	g.Progress("reading " + filepath.Base(path))
	j, err := g.read(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	g.jars = append(g.jars, j)
	for _, added := range j.manifest.ClassPath(path) {
		if err := g.follow(added, j); err != nil {
			return err
		}
	}
	return nil
}

// follow passes over what is missing or is no jar, as the JDK does.
func (g *gatherer) follow(path string, from *jar) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || g.seen[path] {
		return nil //nolint:nilerr // it is missing
	}
	if isFolder(path) && !g.named[path] {
		g.seen[path] = true
		g.leftOut = append(g.leftOut, fmt.Sprintf("the folder %s, which the manifest of %s names; to pack it, add --include %[1]q", path, from.name))
		return nil
	}
	err = g.add(path)
	if errors.Is(err, zip.ErrFormat) && !g.named[path] {
		g.leftOut = append(g.leftOut, fmt.Sprintf("%s, which the manifest of %s names, and which is no jar", path, from.name))
		return nil
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (g *gatherer) read(path string) (j *jar, err error) {
	j = &jar{name: strings.ReplaceAll(filepath.Base(path), ":", "_"), source: path}
	if !isFolder(path) {
		j.data, err = os.ReadFile(path)
	} else {
		j.name += ".jar"
		j.data, err = bundle.JarOf(os.DirFS(path), func(name string) bool {
			isPrivate := strings.HasPrefix(name, ".") || slices.Contains([]string{".git", ".env"}, filepath.Base(name))
			if isPrivate {
				g.leftOut = append(g.leftOut, filepath.Join(path, name)+", which is hidden; to pack it, put it in a jar")
			}
			return !isPrivate
		})
	}
	if err == nil {
		j.Reader, err = zip.NewReader(bytes.NewReader(j.data), int64(len(j.data)))
	}
	if err == nil && !isFolder(path) {
		j.manifest, err = jarfile.ReadManifest(j.Reader)
	}
	return j, err
}

// MainClass returns the class that a jar's manifest names.
func MainClass(path string) (string, error) {
	jar, err := zip.OpenReader(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	defer jar.Close()
	manifest, err := jarfile.ReadManifest(&jar.Reader)
	return manifest.Get("Main-Class"), err
}

func checkMain(o *cmdline.Options, jars []*jar) error {
	main := o.What
	switch {
	case len(jars) == 0:
		return errors.New("there is nothing to pack: give -jar or -cp")
	case o.Mode == cmdline.ModeJar:
		main = jars[0].manifest.Get("Main-Class")
		if main == "" {
			return fmt.Errorf("the manifest of %s names no Main-Class", o.What)
		}
	case main == "":
		return nil
	}
	if !slices.ContainsFunc(jars, func(j *jar) bool {
		_, err := fs.Stat(j, strings.ReplaceAll(main, ".", "/")+".class")
		return err == nil
	}) {
		return fmt.Errorf("the main class %s is not on the class path", main)
	}
	return nil
}
