package pack

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

const manifestName = "META-INF/MANIFEST.MF"

// jar is an entry of the class path. A folder becomes one.
type jar struct {
	*zip.Reader
	name     string
	data     []byte
	manifest []byte
}

// gatherJars reads a class path and what its manifests add, in the order in which the JDK searches them.
func gatherJars(classPath []string, progress func(string)) (jars []*jar, err error) {
	seen := map[string]bool{}
	var add func(path string) error
	add = func(path string) error {
		path, err := filepath.EvalSymlinks(path)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil || seen[path] {
			return err
		}
		seen[path] = true
		progress("reading " + filepath.Base(path))
		j, err := readJar(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		jars = append(jars, j)
		outward := false
		for reference := range strings.FieldsSeq(j.attribute("Class-Path")) {
			target, err := (&url.URL{Scheme: "file", Path: path}).Parse(reference)
			if err != nil || target.Scheme != "file" {
				continue // as the JDK does, and for one that is missing
			}
			if err := add(target.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			outward = outward || strings.HasPrefix(reference, "/") || strings.HasPrefix(reference, "file:")
		}
		if outward {
			return j.dropClassPath()
		}
		return nil
	}
	for _, path := range classPath {
		if err := add(cmp.Or(path, ".")); err != nil {
			return nil, err
		}
	}
	return jars, nil
}

func readJar(path string) (*jar, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	j := &jar{name: strings.ReplaceAll(filepath.Base(path), ":", "_")}
	if info.IsDir() {
		j.name += ".jar"
		j.data, err = bundle.JarOf(os.DirFS(path), func(string) bool { return true })
	} else {
		j.data, err = os.ReadFile(path)
	}
	if err == nil {
		j.Reader, err = zip.NewReader(bytes.NewReader(j.data), int64(len(j.data)))
	}
	if err == nil && !info.IsDir() {
		j.manifest, _ = fs.ReadFile(j, manifestName) // it need not have one
	}
	return j, err
}

// header matches an attribute of a manifest, with the lines that continue it.
func header(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[\r\n])` + name + `: ((?:[^\r\n]*(?:\r\n|\r|\n) )*[^\r\n]*)(?:\r\n|\r|\n|$)`)
}

func (j *jar) attribute(name string) string {
	match := header(name).FindSubmatch(j.manifest)
	if match == nil {
		return ""
	}
	return strings.NewReplacer("\r\n ", "", "\r ", "", "\n ", "").Replace(string(match[2]))
}

// dropClassPath keeps the jar from reaching out of the bundle, to whatever the machine that runs it has at those paths.
func (j *jar) dropClassPath() error {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	w, err := archive.Create(manifestName)
	if err == nil {
		_, err = w.Write(header("Class-Path").ReplaceAll(j.manifest, []byte("$1")))
	}
	for _, f := range j.File {
		if err == nil && f.Name != manifestName {
			err = archive.Copy(f)
		}
	}
	err = errors.Join(err, archive.Close())
	j.data = data.Bytes()
	return err
}

func checkMain(o *cmdline.Options, jars []*jar) error {
	main := o.What
	switch {
	case len(jars) == 0:
		return errors.New("there is nothing to pack: give -jar or -cp")
	case o.Mode == cmdline.ModeJar:
		if main = strings.TrimSpace(jars[0].attribute("Main-Class")); main == "" {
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
