package vm

import (
	"archive/zip"
	"os"
	"path/filepath"

	"github.com/bromovm/bromo/internal/classes/loader"
)

// openPath opens folders and jars for the boot loader. Like java, it passes over entries that are neither.
func (vm *VM) openPath(entries []string) (places []loader.Place) {
	for _, entry := range entries {
		if !filepath.IsAbs(entry) {
			entry = filepath.Join(vm.Host.Files.Dir(), entry)
		}
		if jar, err := zip.OpenReader(entry); err == nil {
			places, vm.closers = append(places, loader.Place{FS: jar, Path: entry}), append(vm.closers, jar)
		} else {
			places = append(places, loader.Place{FS: os.DirFS(entry), Path: entry})
		}
	}
	return places
}
