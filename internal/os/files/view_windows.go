package files

// How a confined VM's names become the system's. Windows has many spellings of one path, and its calls take nothing but
// paths, so the system never gets the text that Java gave:
//
//  1. The name is made absolute and tidied as text, and the part that the View has is spelt as the View has it.
//  2. The policy decides on that.
//  3. The rest must be plain names: no device, no alternate stream, and nothing that the system would tidy again.
//  4. In a Folder, each folder on the way is opened so that nobody can rename it, and no part may be a link. A link cannot
//     be moved either, so none can take the place of the last part before the call.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// HarmlessDevices is documented for POSIX.
func HarmlessDevices() []string { return []string{"//./NUL"} }

// mount takes a View, with the real paths of its folders.
func (f *Files) mount(view View) error {
	f.view = View{}
	for at, shown := range view {
		if folder, isFolder := folderOf(shown.FS); isFolder {
			shown = Shown{Folder: folder}
		}
		if shown.Folder != "" {
			resolved, err := realFolder(shown.Folder)
			if err != nil {
				return fmt.Errorf("the folder for %s: %w", at, &os.PathError{Op: "open", Path: shown.Folder, Err: err})
			}
			shown.Folder = resolved
		}
		f.view[at] = shown
	}
	return nil
}

func realFolder(folder string) (string, error) {
	whole, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	path, err := win32.Path(whole)
	if err != nil {
		return "", err
	}
	return realPath(path)
}

// spell gives a key the case that the View has for as much of it as the View knows. A whole path of the View counts
// before a folder above one.
func (v View) spell(key string) string {
	parts := strings.Split(key, "/")
	var best []string
	var isBestWhole bool
	for at := range v {
		known, same := strings.Split(at, "/"), 0
		for same < min(len(known), len(parts)) && strings.EqualFold(known[same], parts[same]) {
			same++
		}
		if isWhole := same == len(known); isWhole && !isBestWhole || isWhole == isBestWhole && same > len(best) {
			best, isBestWhole = known[:same], isWhole
		}
	}
	copy(parts, best)
	return strings.Join(parts, "/")
}

// isPlain reports whether a relative name, with slashes, means just what it says.
func isPlain(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasSuffix(part, ".") || strings.HasSuffix(part, " ") {
			return false
		}
	}
	return filepath.IsLocal(name)
}

// findShown is find for a confined VM.
func (f *Files) findShown(name string, kind policy.Kind) (p place, err error) {
	whole, err := windows.FullPath(Resolve(f.dir, win32.Plain(name)))
	if err != nil {
		return p, windows.ERROR_INVALID_NAME
	}
	key := f.view.spell(Key(whole))
	p.whole = pathOfKey(key)
	if f.guard.Check(kind, p.whole) != nil {
		return p, windows.ERROR_ACCESS_DENIED
	}
	if isWithin(key, MountPoint) {
		p.tree, p.name = builtinTree(f.builtin), nameWithin(key, MountPoint)
		return p, nil
	}
	at, isShown := longestAbove(f.view, key)
	if isShown {
		err = p.enter(at, f.view[at], nameWithin(key, at), f.guard)
	}
	if names := namesBelow(f.view, key); names != nil && (!isShown || err != nil || !p.exists()) {
		p.release()
		return place{whole: p.whole, tree: outline{key, names}, name: "."}, nil
	}
	if !isShown {
		return p, windows.ERROR_ACCESS_DENIED
	}
	return p, err
}

// enter finds a name in something that is shown at a key.
func (p *place) enter(at string, shown Shown, name string, guard policy.Guard) (err error) {
	switch p.name = name; {
	case name != "." && !isPlain(name):
		return errEscapes
	case shown.FS != nil:
		p.tree = goTree{at, shown.FS, guard}
		return nil
	case shown.Itself:
		p.path, err = win32.Path(p.whole)
		return err
	}
	system := shown.Folder
	for part := range strings.SplitSeq(name, "/") {
		if err := p.hold(system); err != nil {
			return err
		}
		system = filepath.Join(system, part)
	}
	if p.path, err = win32.Path(system); err == nil && isLink(p.path) {
		return errEscapes
	}
	return err
}

// hold keeps a folder where it is until release.
func (p *place) hold(folder string) error {
	path, err := win32.Path(folder)
	if err != nil {
		return err
	}
	h, err := windows.CreateFile(path, windows.FILE_TRAVERSE|windows.FILE_READ_ATTRIBUTES, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if errors.Is(err, windows.ERROR_FILE_NOT_FOUND) {
		return windows.ERROR_PATH_NOT_FOUND
	} else if err != nil {
		return err
	}
	if p.held = append(p.held, h); isLink(path) {
		return errEscapes
	}
	return nil
}

// isLink counts every reparse point.
func isLink(path *uint16) bool {
	attributes, err := windows.GetFileAttributes(path)
	return err == nil && attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0
}

// pathOfKey undoes Key.
func pathOfKey(key string) string {
	if len(key) == len("C:") {
		key += "/"
	}
	return filepath.FromSlash(key)
}
