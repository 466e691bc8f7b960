// Package maven turns the names of Java libraries into a class path, as Maven would, with no Java installed.
//
//	repositories, err := maven.Open(maven.Options{})
//	artifacts, err := repositories.Resolve(ctx, "org.apache.pdfbox:pdfbox:3.0.5")
//	vm, err := bromo.New(ctx, bromo.Config{ClassPath: maven.ClassPath(artifacts)})
//
// The result is what a project that depends on those libraries has at run time, in Maven's order. It shares Maven's
// local repository, and follows the mirrors, servers, proxies and profiles of its settings.xml.
package maven

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Coordinate names a file in a repository.
type Coordinate struct {
	Group, Artifact string
	// Version may be a range, such as "[1.2,2)", in what is given to Resolve.
	Version string
	// Classifier is empty for a library's main jar.
	Classifier string
}

// Parse reads GROUP:ARTIFACT:VERSION, which may be followed by :CLASSIFIER.
func Parse(text string) (Coordinate, error) {
	parts := append(strings.Split(strings.TrimSpace(text), ":"), "")
	if len(parts) != 4 && len(parts) != 5 {
		return Coordinate{}, fmt.Errorf("%q is not GROUP:ARTIFACT:VERSION[:CLASSIFIER]", text)
	}
	c := Coordinate{parts[0], parts[1], parts[2], parts[3]}
	if isRange(c.Version) {
		_, err := parseRange(c.Version)
		return c, errors.Join(err, c.at("0").check())
	}
	return c, c.check()
}

// String gives the form that Parse reads.
func (c Coordinate) String() string {
	return strings.TrimSuffix(c.Group+":"+c.Artifact+":"+c.Version+":"+c.Classifier, ":")
}

func (c Coordinate) at(version string) Coordinate {
	c.Version = version
	return c
}

var safeName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+~-]*$`)

// check refuses a coordinate that would not stay in its own folder of a repository.
func (c Coordinate) check() error {
	for _, part := range []string{c.Group, c.Artifact, c.Version, cmp.Or(c.Classifier, "none")} {
		if !safeName.MatchString(part) || strings.Contains(part, "..") {
			return fmt.Errorf("%q is not a valid coordinate: look at %q", c, part)
		}
	}
	return nil
}

// folder holds all versions of the artifact, in any repository.
func (c Coordinate) folder() string { return strings.ReplaceAll(c.Group, ".", "/") + "/" + c.Artifact }

// path is where a repository has one of the coordinate's files. That of a snapshot has a build in place of its version.
func (c Coordinate) path(build, extension string) string {
	return path.Join(c.folder(), c.Version, strings.TrimSuffix(c.Artifact+"-"+build+"-"+c.Classifier, "-")+"."+extension)
}

// Artifact is a jar of a class path.
type Artifact struct {
	Coordinate
	// Path is the jar in the local repository.
	Path     string
	Licenses []License
	// Via leads from what was asked for to the artifact that needs this one. It is empty if this was asked for.
	Via []Coordinate
	// Repositories are the URLs of those that POMs added on the way to it.
	Repositories []string
}

// License is one that a POM declares.
type License struct{ Name, URL string }

// ClassPath lists the artifacts' jars.
func ClassPath(artifacts []Artifact) (paths []string) {
	for _, a := range artifacts {
		paths = append(paths, a.Path)
	}
	return paths
}

// ErrNotFound says that no repository has a file.
var ErrNotFound = errors.New("not found")

// Error is a failure to get an artifact.
type Error struct {
	Coordinate Coordinate
	Via        []Coordinate // as in an Artifact
	Err        error
}

// Error names the artifact, the way to it and the cause.
func (e *Error) Error() string {
	if len(e.Via) == 0 {
		return fmt.Sprintf("%s: %v", e.Coordinate, e.Err)
	}
	var way []string
	for _, c := range e.Via {
		way = append(way, c.String())
	}
	return fmt.Sprintf("%s (by way of %s): %v", e.Coordinate, strings.Join(way, " > "), e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Options configure a Resolver. The zero Options work.
type Options struct {
	// Settings is a settings.xml. If it is empty, the user's is read, and then that of an installed Maven.
	Settings string
	// Offline uses only the local repository.
	Offline bool
	// JavaVersion, such as "25", chooses among the profiles of POMs. It is 25 if empty.
	JavaVersion string
	// Progress, if set, hears of the downloads as they go on, one call at a time.
	Progress func(Progress)
	// Warn, if set, hears of what Maven would warn about, one call at a time.
	Warn func(message string)
}

// Progress counts the downloads so far. The totals grow as more is found to be needed.
type Progress struct {
	Files, FilesDone int
	Bytes, BytesDone int64
}

// Resolver reaches repositories, and remembers the POMs that it has read. Any goroutine may use it.
type Resolver struct {
	store  *store
	models *models
}

// Open reads the settings.
func Open(o Options) (*Resolver, error) {
	s, err := loadSettings(o.Settings)
	if err != nil {
		return nil, err
	}
	system := systemProperties(cmp.Or(o.JavaVersion, "25"))
	files := newStore(s, system, o)
	return &Resolver{files, &models{store: files, system: system}}, nil
}

// Fetch returns the path of one jar in the local repository, and downloads it if need be. Further repositories, by their
// URLs, are tried after those of the settings.
func (r *Resolver) Fetch(ctx context.Context, c Coordinate, repositories ...string) (string, error) {
	from := r.store.configured
	for _, url := range repositories {
		from = r.store.with(from, declaredRepository{ID: url, URL: url})
	}
	path, err := r.store.file(ctx, c, "jar", from)
	if err != nil {
		return "", &Error{Coordinate: c, Err: err}
	}
	return path, nil
}
