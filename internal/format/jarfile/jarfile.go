// Package jarfile reads the manifests of jars, as the JDK does.
package jarfile

import (
	"archive/zip"
	"io"
	"net/url"
	"path/filepath"
	"strings"
)

// ManifestName is where a jar has its manifest.
const ManifestName = "META-INF/MANIFEST.MF"

// Manifest holds the attributes of a manifest's main section, by their names in lower case.
type Manifest map[string]string

// ReadManifest returns a jar's manifest, which is empty if there is none.
func ReadManifest(jar *zip.Reader) (Manifest, error) {
	const largest = 16 << 20 // the JDK's own limit
	for _, f := range jar.File {
		if !strings.EqualFold(f.Name, ManifestName) {
			continue
		}
		r, err := f.Open()
		if err != nil {
			return nil, err
		}
		defer r.Close()
		text, err := io.ReadAll(io.LimitReader(r, largest))
		return ParseManifest(string(text)), err
	}
	return nil, nil
}

// ParseManifest reads the text of a manifest.
func ParseManifest(text string) Manifest {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	main, _, _ := strings.Cut(text, "\n\n")
	m := Manifest{}
	for line := range strings.SplitSeq(strings.ReplaceAll(main, "\n ", ""), "\n") {
		if name, value, ok := strings.Cut(line, ": "); ok {
			m[strings.ToLower(name)] = value
		}
	}
	return m
}

// Get returns an attribute, or "".
func (m Manifest) Get(name string) string { return strings.TrimSpace(m[strings.ToLower(name)]) }

// ClassPath lists the jars and folders that the jar at an absolute path adds to the class path. They need not exist.
func (m Manifest) ClassPath(jar string) (paths []string) {
	base := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(jar), "/")}
	for reference := range strings.FieldsSeq(m.Get("Class-Path")) {
		if target, err := base.Parse(reference); err == nil && target.Scheme == "file" {
			paths = append(paths, filepath.Clean(FileOf(target.Path)))
		}
	}
	return paths
}

// FileOf is the file that the path of a URL names. That has a slash before a drive's letter.
func FileOf(urlPath string) string {
	if rest := strings.TrimPrefix(urlPath, "/"); strings.HasSuffix(filepath.VolumeName(rest), ":") {
		urlPath = rest
	}
	return filepath.FromSlash(urlPath)
}
