// Package pack writes bundles: an application's jars, with the modules of the JDK that they need.
package pack

import (
	"archive/zip"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/snapshot"
)

// Request says what to pack.
type Request struct {
	Java                    *cmdline.Options
	AddModules, OmitModules []string
	// Fonts are files, or folders of them.
	Fonts []string
	// Progress hears of each step.
	Progress func(step string)
}

type entry struct {
	name string
	data []byte
}

// Pack is the content of a bundle.
type Pack struct {
	bundle.Manifest
	entries []entry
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
	p := &Pack{Manifest: bundle.Manifest{Format: bundle.Format, Options: o.VMArguments, MainJar: o.Mode == cmdline.ModeJar, Args: o.Args}}
	if o.Mode == cmdline.ModeClass {
		p.MainClass = o.What
	}
	classPath, _ := o.Property("java.class.path")
	jars, err := gatherJars(filepath.SplitList(classPath), r.Progress)
	if err == nil {
		err = checkMain(o, jars)
	}
	if err != nil {
		return nil, err
	}
	for i, j := range jars {
		name := fmt.Sprintf("app/%d/%s", i, j.name) // two may have one name
		p.ClassPath, p.entries = append(p.ClassPath, name), append(p.entries, entry{name, j.data})
	}
	if err := p.gatherFonts(r.Fonts); err != nil {
		return nil, err
	}
	return p, p.gatherJDK(r, jars)
}

func (p *Pack) gatherJDK(r Request, jars []*jar) error {
	home, err := javahome.Find("")
	if err != nil {
		return err
	}
	r.Progress("reading the JDK")
	data, err := os.ReadFile(filepath.Join(home, "lib", "modules"))
	if err != nil {
		return err
	}
	if p.Modules, err = neededModules(data, jars, r); err != nil {
		return err
	}
	r.Progress("selecting its modules")
	if data, err = jimage.Subset(data, func(module string) bool { return slices.Contains(p.Modules, module) }); err != nil {
		return err
	}
	p.entries = append(p.entries, entry{bundle.ImageName, data})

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
		p.entries = append(p.entries, entry{"jdk/" + name, data})
		return err
	}
	children, err := fs.ReadDir(home, name)
	for i := 0; err == nil && i < len(children); i++ {
		err = p.addTree(home, name+"/"+children[i].Name())
	}
	return err
}

// WriteBundle writes the bundle alone.
func (p *Pack) WriteBundle(path string) error {
	return snapshot.WriteAtomically(path, 0o644, p.appendTo)
}

// WriteExecutable writes a copy of the running program, which looks for a bundle at its end, and then the bundle.
func (p *Pack) WriteExecutable(path string) error {
	if p.MainClass == "" && !p.MainJar {
		return errors.New("an executable needs a program to run: give -jar, or a main class")
	}
	own, err := bundle.Executable()
	if err != nil {
		return err
	}
	self, err := os.Open(own)
	if err != nil {
		return err
	}
	defer self.Close()
	program, err := elf.NewFile(self)
	if err != nil {
		return fmt.Errorf("%s: %w", own, err)
	}
	if slices.ContainsFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) {
		return fmt.Errorf("%s needs shared libraries, and so would the result: build it with CGO_ENABLED=0", own)
	}
	return snapshot.WriteAtomically(path, 0o755, func(file *os.File) error {
		if _, err := io.Copy(file, self); err != nil {
			return err
		}
		return p.appendTo(file)
	})
}

func (p *Pack) appendTo(file *os.File) error {
	manifest, err := json.MarshalIndent(p.Manifest, "", "  ")
	if err != nil {
		return err
	}
	position, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	archive.SetOffset(position)
	for _, e := range append([]entry{{bundle.ManifestName, manifest}}, p.entries...) {
		const localHeader, version, utf8Names = 30, 20, 0x800
		size := uint64(len(e.data))
		header := &zip.FileHeader{Name: e.name, Method: zip.Store, ReaderVersion: version, Flags: utf8Names,
			CRC32: crc32.ChecksumIEEE(e.data), CompressedSize64: size, UncompressedSize64: size}
		if position += int64(localHeader + len(e.name)); e.name == bundle.ImageName {
			header.Extra = padding(position)
		}
		position += int64(len(header.Extra) + len(e.data))
		w, err := archive.CreateRaw(header)
		if err != nil {
			return err
		}
		if _, err := w.Write(e.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.SetComment(bundle.Mark), archive.Close())
}

// padding is an extra field that aligns what follows it.
func padding(position int64) []byte {
	const id, fieldHeader = 0xb720, 4
	size := -(position + fieldHeader) & (bundle.Alignment - 1)
	return append(binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(nil, id), uint16(size)), make([]byte, size)...)
}
