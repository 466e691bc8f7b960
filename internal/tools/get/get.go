// Package get makes a Go package of Java libraries: typed bindings, a bundle to embed, and a lock file to repeat it from.
package get

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/tools/adoptium"
	"github.com/bromovm/bromo/internal/tools/bind"
	"github.com/bromovm/bromo/internal/tools/pack"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/maven"
)

// Request says what to make.
type Request struct {
	Libraries    []string
	Dir, Package string
	Classes      []string
	Only         bool // as in bind.Options
	// Pack has the choices of modules and locales, and hears of each step.
	Pack pack.Request
	// Arguments are those of a command that repeats the request in Dir.
	Arguments []string
	// Target is the platform that Go builds for. Unless Pack names one, the bundle is for that, or else for
	// bundle.FirstPlatform if the lock file knows that one and not the Target.
	Target string
	// Update passes over the lock file.
	Update bool

	// Open reaches the repositories, for a version of Java.
	Open func(javaVersion string) (*maven.Resolver, error)
	// JDKs lists those that are there for a platform, and Install gets one: a release, or else any.
	JDKs    func(platform string) []string
	Install func(platform, release string) (string, error)
}

// Summary says what was made.
type Summary struct {
	Jars, Classes int
	Modules       []string
	Platform      string
	BundleSize    int64
	// Licenses lists the artifacts under each.
	Licenses map[string][]string
}

type getter struct {
	Request
	lock     lock
	locked   lockedJDK // for the bundle's platform
	isLocked bool      // the lock is for these libraries
	maven    *maven.Resolver
	jars     []string // of the lock's artifacts
}

// Run writes the package. It changes no file until it has all that it needs.
func Run(ctx context.Context, r Request) (*Summary, error) {
	g := &getter{Request: r}
	var err error
	if !r.Update {
		if g.lock, err = readLock(filepath.Join(r.Dir, LockName)); err != nil {
			return nil, err
		}
	}
	g.isLocked = slices.Equal(g.lock.Libraries, r.Libraries)
	if g.lock.JDK.SHA256 != "" && g.lock.jdkFor(r.Target).SHA256 == "" {
		r.Target = bundle.FirstPlatform
	}
	g.Pack.Platform = cmp.Or(r.Pack.Platform, r.Target)
	g.locked = g.lock.jdkFor(g.Pack.Platform)
	if g.Pack.JavaHome, err = g.jdk(); err != nil {
		return nil, err
	}
	g.lock.setJDK(g.Pack.Platform, g.locked)
	if g.maven, err = r.Open(g.locked.Version); err != nil {
		return nil, err
	}
	if err := g.resolve(ctx); err != nil {
		return nil, err
	}
	bindings, err := g.bind(ctx)
	if err != nil {
		return nil, err
	}
	const none = "" // this machine's options do not belong to the package
	g.Pack.Java, err = cmdline.Parse([]string{"-cp", strings.Join(g.jars, string(filepath.ListSeparator))}, func(string) string { return none }, io.Discard)
	if err != nil {
		return nil, err
	}
	packed, err := pack.Gather(g.Pack)
	if err != nil {
		return nil, err
	}
	return g.write(bindings, packed)
}

func (g *getter) jdk() (string, error) {
	locked := &g.locked
	for _, home := range g.JDKs(g.Pack.Platform) {
		if sum, err := sumOf(imageOf(home)); err == nil && (sum == locked.SHA256 || locked.SHA256 == "") {
			return home, locked.describe(home)
		}
	}
	if locked.SHA256 != "" && locked.Release == "" {
		return "", fmt.Errorf("%s pins a build of JDK %s that is not on this machine, and is not Adoptium's: "+
			"set JAVA_HOME to it, or take another with --update", LockName, locked.Version)
	}
	home, err := g.Install(g.Pack.Platform, cmp.Or(locked.Release, g.lock.JDK.Release))
	if err != nil {
		return "", err
	}
	return home, locked.describe(home)
}

func imageOf(home string) string { return filepath.Join(home, "lib", "modules") }

func (j *lockedJDK) describe(home string) error {
	release, err := javahome.Release(home)
	j.Version, j.Release = release["JAVA_VERSION"], adoptium.ReleaseOf(home)
	return errors.Join(err, pin(&j.SHA256, "the JDK", imageOf(home)))
}

// resolve finds the jars. Where the libraries have changed, an artifact that stays must still have its sum.
func (g *getter) resolve(ctx context.Context) error {
	if !g.isLocked {
		artifacts, err := g.maven.Resolve(ctx, g.Libraries...)
		if err != nil {
			return err
		}
		former := g.lock.Artifacts
		g.lock.Format, g.lock.Libraries, g.lock.Artifacts = lockFormat, g.Libraries, nil
		for _, a := range artifacts {
			next := lockedArtifact{Coordinate: a.String(), Direct: len(a.Via) == 0, Licenses: licenses(a), Repositories: a.Repositories}
			if i := slices.IndexFunc(former, func(old lockedArtifact) bool { return old.Coordinate == next.Coordinate }); i >= 0 {
				next.SHA256, next.SourcesSHA256 = former[i].SHA256, former[i].SourcesSHA256
			}
			g.lock.Artifacts = append(g.lock.Artifacts, next)
		}
	}
	g.jars = make([]string, len(g.lock.Artifacts))
	failures := make([]error, len(g.jars))
	var all sync.WaitGroup
	for i := range g.lock.Artifacts {
		a := &g.lock.Artifacts[i]
		all.Go(func() { g.jars[i], failures[i] = g.fetch(ctx, a, "", &a.SHA256) })
	}
	all.Wait()
	return errors.Join(failures...)
}

func licenses(a maven.Artifact) (all []string) {
	for _, l := range a.Licenses {
		all = append(all, strings.TrimSpace(l.Name+" "+l.URL))
	}
	return all
}

// fetch gets an artifact's jar, or the one with another classifier.
func (g *getter) fetch(ctx context.Context, a *lockedArtifact, classifier string, sum *string) (string, error) {
	c, err := maven.Parse(a.Coordinate)
	if err != nil {
		return "", fmt.Errorf("%s: %w", LockName, err)
	}
	if classifier != "" {
		c.Classifier = classifier
	}
	path, err := g.maven.Fetch(ctx, c, a.Repositories...)
	if err != nil {
		return "", err
	}
	return path, pin(sum, c.String(), path)
}

const noSources = "none"

func (g *getter) bind(ctx context.Context) (*bind.Package, error) {
	g.Pack.Progress("writing the bindings")
	o := bind.Options{Package: g.Package, Classes: g.Classes, Only: g.Only, Reserved: []string{"NewVM", "VMConfig"},
		Summary: "calls " + strings.Join(g.Libraries, ", ") + ", in a VM that [NewVM] starts"}
	for i, a := range g.lock.Artifacts {
		if a.Direct {
			o.Jars = append(o.Jars, g.jars[i])
		} else {
			o.Dependencies = append(o.Dependencies, g.jars[i])
		}
	}
	o.Sources = func(jar string) (string, error) {
		a := &g.lock.Artifacts[slices.Index(g.jars, jar)]
		if a.SourcesSHA256 == noSources {
			return "", nil
		}
		path, err := g.fetch(ctx, a, "sources", &a.SourcesSHA256)
		if errors.Is(err, maven.ErrNotFound) && a.SourcesSHA256 == "" {
			a.SourcesSHA256 = noSources
			return "", nil
		}
		return path, err
	}
	return bind.Generate(o)
}

func (g *getter) write(bindings *bind.Package, packed *pack.Pack) (*Summary, error) {
	s := &Summary{Jars: len(g.jars), Classes: bindings.Classes, Modules: packed.Modules, Platform: packed.Platform, Licenses: map[string][]string{}}
	for _, a := range g.lock.Artifacts {
		names := a.Licenses
		if len(names) == 0 {
			names = []string{"None declared"}
		}
		for _, name := range names {
			s.Licenses[name] = append(s.Licenses[name], a.Coordinate)
		}
	}
	s.Licenses["GPL-2.0 with the Classpath Exception, and those in the bundle's jdk/legal"] = []string{"OpenJDK " + g.locked.Version}

	bundleName := g.Package + ".bundle"
	bindings.Files[constructorFile] = constructor(g.Package, bundleName, g.Arguments)
	g.Pack.Progress("compressing the bundle")
	if err := bindings.Write(g.Dir); err != nil {
		return nil, err
	}
	if err := packed.WriteBundle(filepath.Join(g.Dir, bundleName)); err != nil {
		return nil, err
	}
	info, err := os.Stat(filepath.Join(g.Dir, bundleName))
	if err != nil {
		return nil, err
	}
	s.BundleSize = info.Size()
	return s, errors.Join(ignore(g.Dir, bundleName), whole.WriteFile(filepath.Join(g.Dir, LicensesName), s.licenseList(), 0o666),
		whole.WriteFile(filepath.Join(g.Dir, LockName), g.lock.bytes(), 0o666))
}

// ignore keeps the bundle out of Git, unless the user has a .gitignore there, and so a mind of their own.
func ignore(dir, bundleName string) error {
	path := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return whole.WriteFile(path, []byte("/"+bundleName+"\n"), 0o666)
}

// LicensesName is the file that lists the licences of what a bundle holds.
const LicensesName = "LICENSES.txt"

func (s *Summary) licenseList() []byte {
	text := []byte("The bundle holds the following, under the licences that their POMs declare. Whoever passes on a program that embeds it\nis bound by them.\n")
	for _, name := range slices.Sorted(maps.Keys(s.Licenses)) {
		text = fmt.Appendf(text, "\n%s\n\t%s\n", name, strings.Join(s.Licenses[name], "\n\t"))
	}
	return text
}
