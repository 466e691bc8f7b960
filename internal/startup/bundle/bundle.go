// Package bundle opens an application that is packed with its part of a JDK.
//
// A bundle is a zip file whose entries are stored, not compressed, and whose comment is Mark. It may follow an executable.
//
//	bundle.json   the Manifest
//	app/...       the jars of the class path
//	jdk/...       a Java home; the content of jdk/lib/modules starts at a multiple of Alignment in the file
//
// People keep bundles, so every later version must open this format.
package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/os/vmem"
)

// The format.
const (
	Format       = 1
	Mark         = "Bromo bundle"
	ManifestName = "bundle.json"
	ImageName    = "jdk/lib/modules"
	Alignment    = 4096
)

const root = host.MountPoint + "/bundle/"

// JavaHome is where a VM sees the bundle's JDK.
const JavaHome = root + "jdk"

// Manifest says how to run what a bundle holds.
type Manifest struct {
	Format    int      `json:"format"`
	Modules   []string `json:"modules"`
	ClassPath []string `json:"classPath"` // names of entries
	Options   []string `json:"options"`   // for the VM
	// MainClass is the class to run. MainJar says instead that the first jar's manifest names it. A library has neither.
	MainClass string   `json:"mainClass,omitempty"`
	MainJar   bool     `json:"mainJar,omitempty"`
	Args      []string `json:"args,omitempty"` // before the user's
}

// Bundle is an open bundle.
type Bundle struct {
	Manifest
	Files host.Files
}

// VMOptions are the options that any VM needs to run the bundle, but for the class path.
func (b *Bundle) VMOptions() []string {
	return append([]string{"--limit-modules=" + strings.Join(b.Modules, ",")}, b.Options...)
}

// String tells the bundle from any other, by its first jar and a checksum of all its content.
func (b *Bundle) String() string {
	sum := crc32.NewIEEE()
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		fmt.Fprintln(sum, name, b.Files[name].Sum)
	}
	first := "no jar"
	if len(b.ClassPath) > 0 {
		first = path.Base(b.ClassPath[0])
	}
	return fmt.Sprintf("that of %s, with checksum %08x", first, sum.Sum32())
}

// Jars is the class path, as a VM sees it.
func (b *Bundle) Jars() (paths []string) {
	for _, name := range b.ClassPath {
		paths = append(paths, root+name)
	}
	return paths
}

// ErrNotBundle says that a file is something else.
var ErrNotBundle = errors.New("it is not a bundle, or it is cut short")

// parse makes views of data.
func parse(data []byte) (*Bundle, error) {
	if !bytes.HasSuffix(data, []byte(Mark)) {
		return nil, ErrNotBundle
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	b := &Bundle{Files: host.Files{}}
	for _, entry := range archive.File {
		start, err := entry.DataOffset()
		if size := entry.UncompressedSize64; err != nil || entry.Method != zip.Store || !fs.ValidPath(entry.Name) ||
			start > int64(len(data)) || size > uint64(int64(len(data))-start) {
			return nil, fmt.Errorf("it is damaged at %s", entry.Name)
		}
		b.Files[root+entry.Name] = &host.File{Data: data[start:][:entry.UncompressedSize64], Sum: entry.CRC32, Offset: start, Lasting: true}
	}
	manifest := b.Files[root+ManifestName]
	if manifest == nil || json.Unmarshal(manifest.Data, &b.Manifest) != nil {
		return nil, fmt.Errorf("it is damaged at %s", ManifestName)
	}
	if b.Format != Format {
		return nil, fmt.Errorf("it has format %d, and needs a later Bromo", b.Format)
	}
	for _, path := range append(b.Jars(), root+ImageName) {
		if b.Files[path] == nil {
			return nil, fmt.Errorf("it lacks %s", strings.TrimPrefix(path, root))
		}
	}
	return b, nil
}

// Verify checks the content of every entry.
func (b *Bundle) Verify() error {
	for path, f := range b.Files {
		if crc32.ChecksumIEEE(f.Data) != f.Sum {
			return fmt.Errorf("it is damaged at %s", strings.TrimPrefix(path, root))
		}
	}
	return nil
}

// FromBytes opens and verifies a bundle in memory. It copies the JDK's image once, so that all VMs can map it.
func FromBytes(data []byte) (*Bundle, error) {
	b, err := parse(data)
	if err == nil {
		err = b.Verify()
	}
	if err != nil {
		return nil, err
	}
	image := b.Files[root+ImageName]
	if image.Backing, err = private.MemoryFile(); err == nil {
		image.Offset = 0
		_, err = image.Backing.Write(image.Data)
	}
	return b, err
}

// Open maps a file for the rest of the process's life, and does not verify it.
func Open(path string) (b *Bundle, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|private.NoWait, 0)
	if err != nil {
		return nil, err
	}
	data, err := vmem.MapWhole(file)
	if err != nil {
		err = ErrNotBundle // it is empty, or no plain file
	} else if b, err = parse(data); err == nil {
		b.Files[root+ImageName].Backing = file
		return b, nil
	}
	return nil, errors.Join(err, file.Close())
}

// Executable is the path of the running program, also where there is no /proc.
func Executable() (string, error) {
	if path, err := os.Executable(); err == nil {
		return path, nil
	}
	return exec.LookPath(os.Args[0])
}
