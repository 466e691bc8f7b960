package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/bromovm/bromo/internal/format/jarfile"
)

// JarOf makes a jar of the files and folders that keep accepts. A folder's name ends with a slash. It follows links, as a
// class path does, but for those that lead nowhere, or back to a folder that holds them.
func JarOf(files fs.FS, keep func(name string) bool) ([]byte, error) {
	names, err := list(files, ".", nil, keep)
	if err != nil {
		return nil, err
	}
	if i := slices.Index(names, jarfile.ManifestName); i > 0 { // a JarInputStream looks for it only at the start
		names = slices.Insert(slices.Delete(names, i, i+1), 0, jarfile.ManifestName)
	}
	var content bytes.Buffer
	jar := zip.NewWriter(&content)
	for _, name := range names {
		var data []byte
		if name[len(name)-1] != '/' {
			if data, err = fs.ReadFile(files, name); err != nil {
				return nil, err
			}
		}
		if err := store(jar, name, data); err != nil {
			return nil, err
		}
	}
	err = jar.Close()
	return content.Bytes(), err
}

func list(files fs.FS, folder string, above []fs.FileInfo, keep func(string) bool) (names []string, err error) {
	self, err := fs.Stat(files, folder)
	if err != nil || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(self, other) }) {
		return nil, err
	}
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, mode := path.Join(folder, entry.Name()), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			target, err := fs.Stat(files, name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				return nil, err
			}
			mode = target.Mode()
		}
		if mode.IsRegular() && keep(name) {
			names = append(names, name)
		}
		if mode.IsDir() && keep(name+"/") {
			within, err := list(files, name, append(above, self), keep)
			if err != nil {
				return nil, err
			}
			names = append(append(names, name+"/"), within...)
		}
	}
	return names, nil
}

// store adds an entry that is not compressed. Its size stands before it, where a reader of streams needs it.
func store(archive *zip.Writer, name string, data []byte) error {
	return addRaw(archive, &zip.FileHeader{Name: name}, data, data)
}

// addRaw completes a header, and adds its entry.
func addRaw(archive *zip.Writer, header *zip.FileHeader, plain, stored []byte) error {
	const version, utf8Names = 20, 0x800
	const february1980 = 2<<5 | 1                                                              // the day of host.MountedTime, as MS-DOS has it
	header.ReaderVersion, header.Flags, header.ModifiedDate = version, utf8Names, february1980 //nolint:staticcheck // a raw entry has no other
	header.CRC32, header.UncompressedSize64, header.CompressedSize64 = crc32.ChecksumIEEE(plain), uint64(len(plain)), uint64(len(stored))
	w, err := archive.CreateRaw(header)
	if err == nil {
		_, err = w.Write(stored)
	}
	return err
}
