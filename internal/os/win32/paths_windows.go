package win32

import (
	"strings"

	"golang.org/x/sys/windows"
)

// The prefixes by which a path escapes the limit of 260 characters, and all tidying.
const (
	verbatim      = `\\?\`
	verbatimShare = `\\?\UNC\`
	device        = `\\.\`
)

// Path readies an absolute path of any length for a call.
func Path(whole string) (*uint16, error) {
	const longestPlain = 247 // a folder must leave room for a short name
	if len(whole) > longestPlain && !strings.HasPrefix(whole, verbatim) && !strings.HasPrefix(whole, device) {
		tidy, err := windows.FullPath(whole)
		if err != nil {
			return nil, err
		}
		if share, isShare := strings.CutPrefix(tidy, `\\`); isShare {
			whole = verbatimShare + share
		} else {
			whole = verbatim + tidy
		}
	}
	path, err := windows.UTF16PtrFromString(whole)
	if err != nil {
		return nil, windows.ERROR_INVALID_NAME
	}
	return path, nil
}

// Plain takes off the prefix that Path, or the system, has added.
func Plain(path string) string {
	if share, isShare := strings.CutPrefix(path, verbatimShare); isShare {
		return `\\` + share
	}
	return strings.TrimPrefix(path, verbatim)
}

// ShareAll lets others do anything to a file while it is open.
const ShareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE

// Inspect lends a handle of a file or a folder, or of what a link leads to, that is in nobody's way.
func Inspect(path *uint16, access uint32, use func(windows.Handle) error) error {
	h, err := windows.CreateFile(path, access, ShareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(h) }() // nothing was written
	return use(h)
}
