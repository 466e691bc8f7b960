package files

import (
	"os"
	"path"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
)

const errForbidden = windows.ERROR_ACCESS_DENIED

// adopt is documented for POSIX.
func adopt(file *os.File) (*fdtable.Descriptor, error) {
	sys, err := fdtable.DuplicateFile(file)
	if err != nil {
		return nil, err
	}
	return fdtable.Describe(windows.Handle(sys)), nil
}

// describeVirtual follows links, which only the system's own files can show to Java here.
func describeVirtual(t virtualTree, name string) (Status, error) {
	s, err := t.status(name, true)
	if s.Born, s.Attributes = s.Modified, windows.FILE_ATTRIBUTE_READONLY; s.IsDir() {
		s.Attributes = windows.FILE_ATTRIBUTE_DIRECTORY
	}
	return s, err
}

// searchVirtual yields all that a folder holds. It starts with ".", so that an empty one is found too.
func searchVirtual(t virtualTree, folder string) (search, error) {
	if status, err := t.status(folder, true); err != nil || !status.IsDir() {
		return nil, windows.ERROR_PATH_NOT_FOUND
	}
	names, err := t.list(folder)
	return searchNames(append([]string{"."}, names...), func(name string) Status {
		status, _ := describeVirtual(t, path.Join(folder, name)) // a link that leads nowhere is listed as an empty file
		return status
	}), err
}

func searchNames(names []string, describe func(string) Status) search {
	return func(into *Found) error {
		if len(names) == 0 {
			return windows.ERROR_NO_MORE_FILES
		}
		*into = Found{Win32FileAttributeData: describe(names[0]).AttributeData()}
		copy(into.name[:len(into.name)-1], windows.StringToUTF16(names[0]))
		names = names[1:]
		return nil
	}
}
