package bundle

// The compressed entries are unpacked into one file, which all VMs map. It is kept in a cache if there is one, so that
// only a program's first start pays for it, and is otherwise in memory. The JDK's image must be mapped, so it goes there
// even if it is stored, unless the bundle is itself a file.

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/os/whole"
)

const (
	// cacheLimit bounds the size of the unpacked bundles in a cache.
	cacheLimit                 = 1 << 30
	unpackedSuffix, sealSuffix = ".unpacked", ".seal"
)

// Files returns the bundle's content as a VM sees it. The first call unpacks it, and may use a cache folder, which may be "".
func (b *Bundle) Files(cacheDir string) (host.Files, error) {
	if err := b.checkPlatform(); err != nil {
		return nil, err
	}
	b.unpack.Do(func() { b.unpackErr = b.layOut().unpack(cacheDir) })
	return b.files, b.unpackErr
}

// layout places entries in the unpacked file.
type layout struct {
	*Bundle
	places []place
	size   int64
}

type place struct {
	path         string
	offset, size int64
}

func (b *Bundle) layOut() *layout {
	const alignment = 64 << 10 // the largest page of any platform
	l := &layout{Bundle: b}
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		size, isImage := int64(len(b.files[path].Data)), path == root+ImageName
		if c := b.compressed[path]; c != nil {
			size = c.size
		} else if !isImage || b.files[path].Backing != nil {
			continue
		}
		if isImage {
			l.size = (l.size + alignment - 1) &^ (alignment - 1)
		}
		l.places, l.size = append(l.places, place{path, l.size, size}), l.size+size
	}
	return l
}

func (l *layout) unpack(cacheDir string) error {
	if l.size == 0 || cacheDir != "" && l.useCache(filepath.Join(cacheDir, "bundles")) == nil {
		return nil
	}
	file, err := private.MemoryFile()
	if err != nil {
		return err
	}
	if err := l.fill(file); err != nil {
		return errors.Join(err, file.Close())
	}
	return l.adopt(file, func([]byte) error { return nil })
}

func (l *layout) useCache(dir string) error {
	if err := errors.Join(private.PrepareFolder(filepath.Dir(dir)), private.PrepareFolder(dir)); err != nil {
		return err
	}
	name := sha256.New()
	for _, p := range l.places {
		fmt.Fprintln(name, p, l.files[p.path].Sum)
	}
	path := filepath.Join(dir, fmt.Sprintf("%.16x%s", name.Sum(nil), unpackedSuffix))
	if l.openCached(path) == nil {
		return nil
	}
	makeRoom(dir, l.size)
	if !private.CanWrite(dir, uint64(l.size)) {
		return errors.New("there is no room")
	}
	if err := whole.Write(path, 0o600, l.fill); err != nil {
		return err
	}
	return l.openCached(path)
}

func (l *layout) openCached(path string) error {
	file, err := os.OpenFile(path, os.O_RDONLY|private.NoWait, 0)
	if err != nil {
		return err
	}
	return l.adopt(file, func(data []byte) error {
		info, err := file.Stat()
		if err != nil || !private.IsTrusted(file) || info.Size() != l.size {
			return errors.New("the file is not as it was left")
		}
		return private.CheckSealed(path+sealSuffix, file, func() error { return l.verify(data) })
	})
}

func (l *layout) verify(data []byte) error {
	for _, p := range l.places {
		if crc32.ChecksumIEEE(data[p.offset:][:p.size]) != l.files[p.path].Sum {
			return damagedAt(p.path)
		}
	}
	return nil
}

// adopt takes over a file, and makes the entries views of it if it passes a check.
func (l *layout) adopt(file *os.File, check func([]byte) error) error {
	data, err := vmem.MapWhole(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	if err := check(data); err != nil {
		return errors.Join(err, vmem.UnmapWhole(data), file.Close())
	}
	for _, p := range l.places {
		l.files[p.path].Data = data[p.offset:][:p.size]
	}
	// Every VM of the bundle holds its image, and so the file.
	image := l.files[root+ImageName]
	if i := slices.IndexFunc(l.places, func(p place) bool { return p.path == root+ImageName }); i >= 0 {
		image.Backing, image.Offset = file, l.places[i].offset
	}
	runtime.AddCleanup(image, func(data []byte) { _ = vmem.UnmapWhole(data) }, data)
	return nil
}

func (l *layout) fill(file *os.File) error {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(frameSize))
	if err != nil {
		return err
	}
	defer decoder.Close()
	buffers := make(chan []byte, runtime.GOMAXPROCS(0))
	for range cap(buffers) {
		buffers <- nil
	}
	var jobs []func() error
	for _, p := range l.places {
		c := l.compressed[p.path]
		if c == nil {
			jobs = append(jobs, func() error { return writeAt(file, l.files[p.path].Data, p.offset) })
			continue
		}
		for i, frame := range c.frames {
			jobs = append(jobs, func() error {
				start := int64(i) * frameSize
				plain, err := decoder.DecodeAll(frame, (<-buffers)[:0])
				defer func() { buffers <- plain }()
				if err != nil || int64(len(plain)) != min(frameSize, p.size-start) {
					return damagedAt(p.path)
				}
				return writeAt(file, plain, p.offset+start)
			})
		}
	}
	return inParallel(jobs)
}

func writeAt(file *os.File, data []byte, offset int64) error {
	_, err := file.WriteAt(data, offset)
	return err
}

// makeRoom removes the oldest files. A program that has one mapped keeps it.
func makeRoom(dir string, needed int64) {
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be removed
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !strings.HasSuffix(entry.Name(), sealSuffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range files {
		needed += info.Size()
		if path := filepath.Join(dir, info.Name()); needed > cacheLimit {
			_, _ = os.Remove(path), os.Remove(path+sealSuffix) // the cache is only ever a help
		}
	}
}
