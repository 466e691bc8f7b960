// Package pack writes bundles: an application's jars, with the modules of the JDK that they need.
package pack

import (
	"archive/zip"
	"bytes"
	"cmp"
	"debug/elf"
	"debug/pe"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// Request says what to pack.
type Request struct {
	Java *cmdline.Options
	// Platform is where the bundle is to run, such as linux/arm64, and JavaHome is a JDK for that.
	Platform, JavaHome string
	// Include lists folders that manifests name, and that are to be packed.
	Include                 []string
	AddModules, OmitModules []string
	// Fonts are files, or folders of them.
	Fonts []string
	// Locales, if set, are the languages to keep data for. English is always kept.
	Locales []string
	// Launcher, if set, is the bromo command that an executable is a copy of. Native says that it is to load native code.
	Launcher string
	Native   bool
	// Progress hears of each step.
	Progress func(step string)
}

// Pack is the content of a bundle.
type Pack struct {
	bundle.Manifest
	// Sources are the jars and folders that it holds, and LeftOut what it might have been expected to, with the reason.
	Sources, LeftOut []string
	// WithNativeCode names the jars that hold native libraries.
	WithNativeCode []string
	entries        []bundle.Entry
	launcher       string
	native         bool
}

// Gather reads all that a bundle is to hold.
func Gather(r Request) (*Pack, error) {
	o := r.Java
	_, hasModulePath := o.Property("jdk.module.path")
	switch {
	case o.Mode == cmdline.ModeModule || o.Mode == cmdline.ModeSource || hasModulePath || len(o.Patches)+len(o.BootClassPath) > 0:
		return nil, errors.New("a bundle holds a class path: give -jar or -cp, with no source file, module path, patch or boot class path")
	case o.Action != cmdline.Run && o.Action != cmdline.Usage:
		return nil, errors.New("the command line must name a program or a class path")
	}
	p := &Pack{Manifest: bundle.Manifest{Format: bundle.Format, Platform: r.Platform, Options: o.VMArguments, MainJar: o.Mode == cmdline.ModeJar, Args: o.Args}}
	if o.Mode == cmdline.ModeClass {
		p.MainClass = o.What
	}
	if !o.ClassPathGiven {
		return nil, errors.New("there is nothing to pack: give -jar or -cp")
	}
	classPath, _ := o.Property("java.class.path")
	g, err := gatherJars(filepath.SplitList(classPath), r)
	if err != nil {
		return nil, err
	}
	if err := checkMain(o, g.jars); err != nil {
		return nil, errors.New(strings.Join(append([]string{err.Error()}, g.leftOut...), "\n  left out: "))
	}
	p.LeftOut, p.Locales, p.launcher, p.native = g.leftOut, r.Locales, r.Launcher, r.Native
	for i, j := range g.jars {
		name := fmt.Sprintf("app/%d/%s", i, j.name) // two may have one name
		p.ClassPath, p.Sources = append(p.ClassPath, name), append(p.Sources, j.source)
		p.entries = append(p.entries, bundle.Entry{Name: name, Data: j.data})
		if slices.ContainsFunc(j.File, func(f *zip.File) bool { return isLibrary(f.Name, r.Platform) }) {
			p.WithNativeCode = append(p.WithNativeCode, j.name)
		}
	}
	if err := p.gatherFonts(r.Fonts); err != nil {
		return nil, err
	}
	return p, p.gatherJDK(r, g.jars)
}

func (p *Pack) gatherJDK(r Request, jars []*jar) error {
	home := r.JavaHome
	r.Progress("reading the JDK")
	data, err := os.ReadFile(filepath.Join(home, "lib", "modules"))
	if err != nil {
		return err
	}
	if p.Modules, err = neededModules(data, jars, r); err != nil {
		return err
	}
	r.Progress("selecting its modules")
	keepResource, err := localeFilter(r.Locales)
	if err != nil {
		return err
	}
	data, err = jimage.Subset(data, func(module string) bool { return slices.Contains(p.Modules, module) }, keepResource)
	if err != nil {
		return err
	}
	p.entries = append(p.entries, bundle.Entry{Name: bundle.ImageName, Data: data})

	names := []string{"release", "NOTICE", "lib/tzdb.dat", "lib/classlist", "lib/psfontj2d.properties", "lib/security", "conf"}
	if slices.Contains(p.Modules, "jdk.compiler") {
		names = append(names, "lib/ct.sym", "lib/jrt-fs.jar")
	}
	for _, module := range p.Modules {
		names = append(names, "legal/"+module)
	}
	if _, err := os.Stat(filepath.Join(home, "legal", "java.base")); err != nil {
		return fmt.Errorf("a bundle must carry the JDK's licence files: %w", err)
	}
	for _, name := range names {
		if err := p.addTree(os.DirFS(home), name); err != nil {
			return err
		}
	}
	return nil
}

// addTree follows links, since distributions keep parts of a JDK elsewhere. Not every JDK has every part.
func (p *Pack) addTree(home fs.FS, name string) error {
	info, err := fs.Stat(home, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), path.Base(name) == "jmxremote.password": // this machine's secret
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		data, err := fs.ReadFile(home, name)
		p.entries = append(p.entries, bundle.Entry{Name: "jdk/" + name, Data: data})
		return err
	}
	children, err := fs.ReadDir(home, name)
	for i := 0; err == nil && i < len(children); i++ {
		err = p.addTree(home, name+"/"+children[i].Name())
	}
	return err
}

func isLibrary(name, platform string) bool {
	if strings.HasPrefix(platform, "windows/") {
		return strings.HasSuffix(name, ".dll")
	}
	return strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.")
}

// WriteBundle writes the bundle alone.
func (p *Pack) WriteBundle(path string) error {
	return whole.Write(path, 0o666, p.appendTo)
}

// WriteExecutable writes a copy of the Launcher or of the running program, which looks for a bundle at its end, and then the bundle.
func (p *Pack) WriteExecutable(path string) error {
	if p.MainClass == "" && !p.MainJar {
		return errors.New("an executable needs a program to run: give -jar, or a main class")
	}
	system, cpu, _ := strings.Cut(cmp.Or(p.Platform, bundle.FirstPlatform), "/")
	if system != "linux" && system != "windows" {
		return fmt.Errorf("only an executable for Linux or Windows can be packed: for %s, write a bundle and embed it in a Go program", p.Platform)
	}
	own, err := bundle.Executable()
	if err != nil {
		return err
	}
	own = cmp.Or(p.launcher, own)
	self, err := os.ReadFile(own)
	if err != nil {
		return err
	}
	if err := p.checkLauncher(own, self, system, cpu); err != nil {
		return err
	}
	bundle.MarkExecutable(self)
	return whole.Write(path, 0o777, func(file *os.File) error {
		if _, err := file.Write(self); err != nil {
			return err
		}
		return p.appendTo(file)
	})
}

func (p *Pack) checkLauncher(name string, content []byte, system, cpu string) error {
	foreign := fmt.Errorf("%s is no program for %s/%s: name a bromo command that was built for that, with --launcher", name, system, cpu)
	if system == "windows" {
		if program, err := pe.NewFile(bytes.NewReader(content)); err != nil || program.Machine != pe.IMAGE_FILE_MACHINE_AMD64 {
			return foreign
		}
		return nil
	}
	program, err := elf.NewFile(bytes.NewReader(content))
	if err != nil || program.Machine != map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[cpu] {
		return foreign
	}
	switch isDynamic := slices.ContainsFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }); {
	case !isDynamic && p.native:
		return fmt.Errorf("%s loads no native code: build it without the tag bromo_static", name)
	case isDynamic && !p.native:
		return fmt.Errorf("%s needs shared libraries, and so would the result: build it with CGO_ENABLED=0 and the tag bromo_static", name)
	}
	return nil
}

func (p *Pack) appendTo(file *os.File) error {
	position, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return bundle.Write(file, position, p.Manifest, p.entries)
}
