package bootcache

// Making an application's snapshot takes about as long as loading its classes, so it is never done on a program's time.

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jarfile"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/startup/warmup"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
	"github.com/bromovm/bromo/internal/vm/sources"
)

// Build serves a pending list in a folder, by the name that Cache.StartBuilder was given, and then those whose builders have
// found the folder busy. The files are those of the VM that left it. If the context ends, the lists go on waiting.
func Build(ctx context.Context, dir, name string, files host.Files) error {
	f := folder(dir).applications()
	stem := filepath.Join(string(f), filepath.Base(name))
	if !exists(stem + pendingSuffix) { // and a cache that has been deleted stays so
		return nil
	}
	if err := errors.Join(folder(dir).prepare(), f.prepare()); err != nil {
		return err
	}
	lock, err := f.tryLock()
	if err != nil {
		return err
	}
	defer lock.Close()
	own, err := readList(stem + pendingSuffix)
	if err == nil {
		err = own.serve(ctx, folder(dir), stem, files)
	}
	entries, _ := os.ReadDir(string(f)) // what cannot be listed goes on waiting
	for _, entry := range entries {
		stem, isPending := strings.CutSuffix(filepath.Join(string(f), entry.Name()), pendingSuffix)
		if !isPending || ctx.Err() != nil {
			continue
		}
		if other, unread := readList(stem + pendingSuffix); unread == nil && other.Boot == own.Boot && !slices.ContainsFunc(other.Jars, host.IsMounted) {
			err = errors.Join(err, other.serve(ctx, folder(dir), stem, files))
		}
	}
	return err
}

// serve makes a pending list's snapshot. The caller has the lock.
func (l *list) serve(ctx context.Context, boots folder, stem string, files host.Files) error {
	f := boots.applications()
	if err := f.makeRoom(ApplicationsLimit); err != nil {
		return err
	}
	err := whole.Write(stem+suffix, 0o600, func(file *os.File) error { return l.build(ctx, boots, files, file) })
	if ctx.Err() != nil && err != nil {
		return err
	}
	if l.HasFailed, l.Usage = err != nil, nil; err == nil {
		if saved, err := f.open(stem + suffix); err == nil { // which seals it, to spare the next run that
			_ = saved.Close() // it was only read
		}
	}
	return errors.Join(err, l.write(stem+listSuffix), os.Remove(stem+pendingSuffix))
}

// build gives a VM the jars, and nothing else of any run's.
func (l *list) build(ctx context.Context, boots folder, files host.Files, file *os.File) error {
	boot, err := boots.open(l.Boot)
	if err != nil {
		return err
	}
	defer boot.Close()
	jars := sources.OfJars(l.Jars)
	classPath := cmp.Or(strings.Join(l.Jars, string(filepath.ListSeparator)), warmup.NoClassPath)
	options := &cmdline.Options{ActiveProcessorCount: l.Processors, ClassPathGiven: true, Properties: []cmdline.Property{{Name: renew.ClassPath, Value: classPath}}}
	var printed bytes.Buffer
	machine, err := vm.New(vm.Config{JavaHome: boot.JavaHome(), Options: options, Snapshot: boot, Signals: vm.NoSignals{},
		Host: host.Config{Stdin: strings.NewReader(""), Stdout: &printed, Stderr: &printed, Dir: "/", Env: []string{}, Files: files}})
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { machine.Stop(ctx.Err()) })()
	classes := l.safeClasses(machine.Host)
	err = machine.Boot(func(e *binding.Env) error {
		saving, err := machine.Preload(e, classes, l.Usage, jars)
		if err != nil {
			return vm.Explain(e, err)
		}
		return machine.Save(e, file, saving)
	})
	if err = errors.Join(err, machine.Close(), jars.CheckUntouched()); printed.Len() > 0 { // a warning, which each run must print
		err = errors.Join(err, errors.New(printed.String()))
	}
	return err
}

// safeClasses leaves out those of signed jars, since checking a signature sets up much that a program may yet configure. It
// also keeps each package to one jar, whose manifest describes it.
func (l *list) safeClasses(h *host.Host) (classes []vm.WantedClass) {
	isPlain, sourceOf := map[string]bool{"": true}, map[string]string{}
	for _, c := range l.Classes {
		if _, isKnown := isPlain[c.Source]; !isKnown {
			isPlain[c.Source] = isPlainJar(h, c.Source)
		}
		pkg := path.Dir(c.Name)
		if _, isKnown := sourceOf[pkg]; !isKnown {
			sourceOf[pkg] = c.Source
		}
		if isPlain[c.Source] && sourceOf[pkg] == c.Source {
			classes = append(classes, c.WantedClass)
		}
	}
	return classes
}

// isPlainJar reports whether a jar can be read, and has no signature.
func isPlainJar(h *host.Host, source string) bool {
	location, err := url.Parse(source)
	if err != nil {
		return false
	}
	content, release, err := h.Files.OpenSection(jarfile.FileOf(location.Path))
	if err != nil {
		return false
	}
	defer func() { _ = release() }() // it was only read
	jar, err := zip.NewReader(content, content.Size())
	return err == nil && !slices.ContainsFunc(jar.File, func(f *zip.File) bool {
		name := strings.ToUpper(f.Name)
		return strings.HasPrefix(name, "META-INF/") && strings.HasSuffix(name, ".SF")
	})
}
