package files

// To a confined VM, each thing that it is shown is a volume, mounted at its path.

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// Drives has a bit for each letter that is in use, from A.
func (f *Files) Drives() (drives uint32, _ error) {
	if f.view == nil {
		return windows.GetLogicalDrives()
	}
	for at := range f.view {
		if letter := at[0]&^('a'-'A') - 'A'; letter < 26 {
			drives |= 1 << letter
		}
	}
	return drives, nil
}

func systemRootOf(path *uint16) ([]uint16, error) {
	root := make([]uint16, len(windows.UTF16PtrToString(path))+windows.MAX_PATH)
	return root, windows.GetVolumePathName(path, &root[0], uint32(len(root)))
}

// RootOf returns where the volume that holds a file is mounted.
func (f *Files) RootOf(name string) (root string, err error) {
	err = f.visit(name, policy.ReadFile, func(p place) error {
		if at, isShown := longestAbove(f.view, Key(p.whole)); isShown {
			root = pathOfKey(at)
			return nil
		}
		if p.path == nil {
			return windows.ERROR_NOT_SUPPORTED
		}
		system, err := systemRootOf(p.path)
		root = windows.UTF16ToString(system)
		return err
	})
	return root, err
}

// onVolume is onDisk for a root.
func (f *Files) onVolume(root string, use func(root *uint16) error) error {
	return f.onDisk(root, policy.ReadFile, func(path *uint16) error {
		if f.view == nil {
			return use(path)
		}
		system, err := systemRootOf(path)
		if err != nil {
			return err
		}
		return use(&system[0])
	})
}

// DriveType is GetDriveType.
func (f *Files) DriveType(root string) (kind uint32) {
	_ = f.onVolume(root, func(path *uint16) error { // then it is unknown
		kind = windows.GetDriveType(path)
		return nil
	})
	return kind
}

// Volume describes one.
type Volume struct {
	Name, FileSystem           string
	Serial, LongestName, Flags uint32
}

// Volume describes that of a root.
func (f *Files) Volume(root string) (v Volume, err error) {
	var name, system [windows.MAX_PATH + 1]uint16
	err = f.onVolume(root, func(path *uint16) error {
		return windows.GetVolumeInformation(path, &name[0], uint32(len(name)), &v.Serial, &v.LongestName, &v.Flags, &system[0], uint32(len(system)))
	})
	v.Name, v.FileSystem = windows.UTF16ToString(name[:]), windows.UTF16ToString(system[:])
	if f.view != nil {
		if v.Name, v.Serial = "", 0; !f.view[Key(root)].Writable {
			v.Flags |= windows.FILE_READ_ONLY_VOLUME
		}
	}
	return v, err
}

// Space is a volume's, in bytes.
type Space struct{ Usable, Total, Free uint64 }

// Space returns that of a folder's volume.
func (f *Files) Space(dir string) (s Space, err error) {
	err = f.onDisk(dir, policy.ReadFile, func(path *uint16) error { return windows.GetDiskFreeSpaceEx(path, &s.Usable, &s.Total, &s.Free) })
	return s, err
}

// SectorSize returns that of a root's volume.
func (f *Files) SectorSize(root string) (uint32, error) {
	var sizes [4]uint32
	err := f.onVolume(root, func(path *uint16) error {
		return win32.Kernel.Do("GetDiskFreeSpaceW", uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(&sizes[0])), uintptr(unsafe.Pointer(&sizes[1])),
			uintptr(unsafe.Pointer(&sizes[2])), uintptr(unsafe.Pointer(&sizes[3])))
	})
	return sizes[1], err
}
