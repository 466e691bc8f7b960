package adoptium

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// unpacker writes the class library of an archive, and nothing outside its folder. Bromo runs none of a JDK's programs and
// loads none of its native code, so those are left out.
type unpacker struct {
	root  *os.Root
	links map[string]string // become copies, since not every system has links
}

func unpack(archive string, isZip bool, dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	u := &unpacker{root, map[string]string{}}
	if isZip {
		err = u.readZip(archive)
	} else {
		err = u.readTar(archive)
	}
	for name, target := range u.links {
		if data, missing := root.ReadFile(target); err == nil && missing == nil { // it may lead to what was left out
			err = u.write(name, strings.NewReader(string(data)))
		}
	}
	return err
}

// place returns where an entry goes in the home, or "" if it is left out.
func place(name string) (string, error) {
	if !filepath.IsLocal(name) || strings.Contains(name, `\`) || slices.Contains(strings.Split(name, "/"), "..") {
		return "", fmt.Errorf("its entry %q leads outside its folder", name)
	}
	_, within, _ := strings.Cut(path.Clean(name), "/")
	within = strings.TrimPrefix(within, "Contents/Home/") // on macOS
	top, _, _ := strings.Cut(within, "/")
	isNative := slices.Contains([]string{".so", ".dylib", ".dll", ".lib", ".jsa"}, path.Ext(within))
	if !slices.Contains([]string{"release", "NOTICE", "conf", "legal", "lib"}, top) || isNative || within == "lib/src.zip" {
		return "", nil
	}
	return within, nil
}

func (u *unpacker) write(name string, content io.Reader) error {
	if err := u.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := u.root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (u *unpacker) add(entry string, mode fs.FileMode, link string, content io.Reader) error {
	name, err := place(entry)
	switch target := path.Join(path.Dir(name), link); {
	case name == "":
		return err
	case mode&fs.ModeSymlink != 0 && (path.IsAbs(link) || !filepath.IsLocal(target)):
		return fmt.Errorf("its link %q leads outside its folder", entry)
	case mode&fs.ModeSymlink != 0:
		u.links[name] = target
	case mode.IsRegular():
		return u.write(name, content)
	}
	return nil
}

func (u *unpacker) readTar(archive string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(plain); ; {
		h, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && h.Typeflag == tar.TypeLink {
			err = u.addHardLink(h)
		} else if err == nil {
			err = u.add(h.Name, h.FileInfo().Mode(), h.Linkname, entries)
		}
		if err != nil {
			return err
		}
	}
}

func (u *unpacker) addHardLink(h *tar.Header) error {
	name, nameErr := place(h.Name)
	target, targetErr := place(h.Linkname)
	if name != "" {
		u.links[name] = target
	}
	return errors.Join(nameErr, targetErr)
}

func (u *unpacker) readZip(archive string) error {
	entries, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer entries.Close()
	for _, f := range entries.File {
		content, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(u.add(f.Name, f.Mode(), "", content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
