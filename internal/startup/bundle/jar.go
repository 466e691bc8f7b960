package bundle

import (
	"archive/zip"
	"bytes"
	"io/fs"
)

// JarOf makes a jar of the files and folders that keep accepts.
func JarOf(files fs.FS, keep func(name string) bool) ([]byte, error) {
	var content bytes.Buffer
	jar := zip.NewWriter(&content)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			name += "/"
		case !keep(name):
			return nil
		default:
			if data, err = fs.ReadFile(files, name); err != nil {
				return err
			}
		}
		w, err := jar.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
	if err == nil {
		err = jar.Close()
	}
	return content.Bytes(), err
}
