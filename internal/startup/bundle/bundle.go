// Package bundle opens an application that is packed with its part of a JDK.
//
// A bundle is a zip file whose comment is Mark. It may follow an executable.
//
//	bundle.json   the Manifest
//	app/...       the jars of the class path
//	jdk/...       a Java home
//
// In format 1, every entry is stored, and the content of jdk/lib/modules starts at a multiple of 4096 in the file. In
// format 2, any but the manifest may be compressed (compress.go). People keep bundles, so every later version must open both.
package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/os/vmem"
)

// The format.
const (
	Format       = 2
	Mark         = "Bromo bundle"
	ManifestName = "bundle.json"
	ImageName    = "jdk/lib/modules"
)

const root = host.MountPoint + "/bundle/"

// JavaHome is where a VM sees the bundle's JDK.
const JavaHome = root + "jdk"

// Manifest says how to run what a bundle holds.
type Manifest struct {
	Format int `json:"format"`
	// Platform is that of the JDK's classes, such as linux/arm64. Without one, it is FirstPlatform.
	Platform string   `json:"platform,omitempty"`
	Modules  []string `json:"modules"`
	// Locales, if set, are the only languages that the JDK has data for.
	Locales   []string `json:"locales,omitempty"`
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

	files      host.Files             // the Data of one that is compressed is missing until it is unpacked
	compressed map[string]*compressed // by the same paths
	unpack     sync.Once
	unpackErr  error
}

// VMOptions are the options that any VM needs to run the bundle, but for the class path.
func (b *Bundle) VMOptions() []string {
	return append([]string{"--limit-modules=" + strings.Join(b.Modules, ",")}, b.Options...)
}

// String tells the bundle from any other, by its first jar and a checksum of all its content.
func (b *Bundle) String() string {
	sum := crc32.NewIEEE()
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		fmt.Fprintln(sum, name, b.files[name].Sum)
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

// FirstPlatform is that of every bundle and lock file from before there was another.
const FirstPlatform = "linux/amd64"

// checkPlatform refuses classes that hold another system's natives and constants.
func (b *Bundle) checkPlatform() error {
	if made, own := cmp.Or(b.Platform, FirstPlatform), runtime.GOOS+"/"+runtime.GOARCH; made != own {
		return fmt.Errorf("the bundle was made for %s, and this is %s: make it again with --platform %[2]s", made, own)
	}
	return nil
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
	b := &Bundle{files: host.Files{}, compressed: map[string]*compressed{}}
	for _, entry := range archive.File {
		if !b.add(entry, data) {
			return nil, damagedAt(entry.Name)
		}
	}
	manifest := b.files[root+ManifestName]
	if manifest == nil || json.Unmarshal(manifest.Data, &b.Manifest) != nil {
		return nil, damagedAt(ManifestName)
	}
	if b.Format < 1 || b.Format > Format {
		return nil, fmt.Errorf("it has format %d, and needs a later Bromo", b.Format)
	}
	for _, path := range append(b.Jars(), root+ImageName) {
		if b.files[path] == nil {
			return nil, fmt.Errorf("it lacks %s", strings.TrimPrefix(path, root))
		}
	}
	return b, nil
}

func damagedAt(path string) error {
	return fmt.Errorf("it is damaged at %s", strings.TrimPrefix(path, root))
}

// add reports whether the entry is well formed.
func (b *Bundle) add(entry *zip.File, data []byte) bool {
	start, err := entry.DataOffset()
	if err != nil || !fs.ValidPath(entry.Name) || start > int64(len(data)) || entry.CompressedSize64 > uint64(int64(len(data))-start) {
		return false
	}
	content, file := data[start:][:entry.CompressedSize64], &host.File{Sum: entry.CRC32, Lasting: true}
	b.files[root+entry.Name] = file
	if entry.Method == zip.Store {
		file.Data, file.Offset = content, start
		return true
	}
	b.compressed[root+entry.Name] = compressedOf(entry, content)
	return b.compressed[root+entry.Name] != nil
}

// Verify checks the content of every entry, as it stands in the bundle.
func (b *Bundle) Verify() error {
	for path, f := range b.files {
		data, sum := f.Data, f.Sum
		if c := b.compressed[path]; c != nil {
			data, sum = c.data, c.sum
		}
		if crc32.ChecksumIEEE(data) != sum {
			return damagedAt(path)
		}
	}
	return nil
}

// FromBytes opens and verifies a bundle in memory.
func FromBytes(data []byte) (*Bundle, error) {
	b, err := parse(data)
	if err != nil {
		return nil, err
	}
	return b, b.Verify()
}

// Open maps a file for the rest of the process's life, and does not verify it.
func Open(path string) (*Bundle, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|private.NoWait, 0)
	if err != nil {
		return nil, err
	}
	data, err := vmem.MapWhole(file)
	if err != nil {
		return nil, errors.Join(ErrNotBundle, file.Close()) // it is empty, or no plain file
	}
	b, err := parse(data)
	if errors.Is(err, ErrNotBundle) && isMarked(data) {
		err = ErrCutShort
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if image := b.files[root+ImageName]; b.Format == 1 && image.Offset%int64(offheap.Granularity()) == 0 { // or else it is copied
		image.Backing = file
	}
	return b, nil
}

// A packed executable has a mark, by which it knows that a bundle must follow it. That lies in the padding of an ELF
// header, or in a field of Windows's header that only DOS read.
const elfMagic, windowsMagic, markAt, packedMark = "\x7fELF", "MZ", 15, 'B'

// ErrCutShort says that a packed executable has lost its end.
var ErrCutShort = errors.New("the application that was packed in it is missing: the file was cut short, or stripped")

// MarkExecutable marks one that a bundle is to follow.
func MarkExecutable(program []byte) { program[markAt] = packedMark }

func isMarked(data []byte) bool {
	return len(data) > markAt && (bytes.HasPrefix(data, []byte(elfMagic)) || bytes.HasPrefix(data, []byte(windowsMagic))) && data[markAt] == packedMark
}

// Executable is the path of the running program, also where there is no /proc.
func Executable() (string, error) {
	if path, err := os.Executable(); err == nil {
		return path, nil
	}
	return exec.LookPath(os.Args[0])
}
