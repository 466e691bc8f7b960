package private

// Windows has no modes. A file is private if its list of access rights names only the user, and those who could take it anyway.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/win32"
)

// NoWait keeps the opening of a named pipe from blocking, which here it never does.
const NoWait = 0

// TrustRule ends a sentence that tells a user why a file is not trusted.
const TrustRule = "only you, the system and the administrators may own it or write to it"

func ownSID() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return user.User.Sid, nil
}

// forUserAlone takes nothing over from the folder above, and is passed on to what a folder will hold.
func forUserAlone() (*windows.SecurityAttributes, error) {
	user, err := ownSID()
	if err != nil {
		return nil, err
	}
	descriptor, err := windows.SecurityDescriptorFromString(fmt.Sprintf("O:%[1]sD:P(A;OICI;FA;;;%[1]s)(A;OICI;FA;;;SY)", user))
	return &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: descriptor}, err
}

func pathFor(name string) (*uint16, error) {
	whole, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	return win32.Path(whole)
}

func create(name string, isPrivate bool, share, disposition, flags uint32) (*os.File, error) {
	var security *windows.SecurityAttributes
	var h windows.Handle
	path, err := pathFor(name)
	if err == nil && isPrivate {
		security, err = forUserAlone()
	}
	if err == nil {
		h, err = windows.CreateFile(path, windows.GENERIC_READ|windows.GENERIC_WRITE, share, security, disposition, flags|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(h), name), nil
}

// Create is documented for POSIX.
func Create(name string, mode fs.FileMode) (*os.File, error) {
	return create(name, mode&0o077 == 0, win32.ShareAll, windows.CREATE_NEW, 0)
}

func makeFolder(dir string) error {
	path, err := pathFor(dir)
	if err != nil {
		return err
	}
	security, err := forUserAlone()
	if err == nil {
		err = windows.CreateDirectory(path, security)
	}
	if err != nil {
		return &fs.PathError{Op: "mkdir", Path: dir, Err: err}
	}
	return nil
}

// PrepareFolder makes a folder if need be, and checks that no other user can put a file in it.
func PrepareFolder(dir string) error {
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(dir), 0o700); err == nil {
			err = makeFolder(dir)
		}
		if err == nil || errors.Is(err, fs.ErrExist) {
			folder, err = os.Open(dir)
		}
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	if !IsTrusted(folder) {
		return fmt.Errorf("other users can write in %s", dir)
	}
	return nil
}

// IsTrusted reports whether only the user, the system or an administrator can change a file or a folder.
func IsTrusted(file *os.File) bool {
	const deleteChild = 0x40
	const changes = windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | deleteChild | windows.DELETE | windows.WRITE_DAC | windows.WRITE_OWNER |
		windows.GENERIC_WRITE | windows.GENERIC_ALL
	user, err := ownSID()
	if err != nil {
		return false
	}
	descriptor, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, _ := descriptor.Owner()
	rights, _, _ := descriptor.DACL()
	if owner == nil || rights == nil || !isOwn(owner, user) { // without a list, everybody may do anything
		return false
	}
	for i := range uint32(rights.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		switch err := windows.GetAce(rights, i, &entry); {
		case err != nil:
			return false
		case entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE, entry.Header.AceFlags&windows.INHERIT_ONLY_ACE != 0, entry.Mask&changes == 0:
		case entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || !isOwn((*windows.SID)(unsafe.Pointer(&entry.SidStart)), user):
			return false
		}
	}
	return true
}

func isOwn(sid, user *windows.SID) bool {
	const system, administrators, owner = "S-1-5-18", "S-1-5-32-544", "S-1-3-4"
	const installer = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464" // owns Program Files
	return sid.Equals(user) || slices.Contains([]string{system, administrators, owner, installer}, sid.String())
}

// TryLock takes a lock that lasts until the file is closed, unless somebody has it. It bars no reader.
func TryLock(file *os.File) bool {
	const beyondAnyEnd = 1 << 62
	return windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, win32.At(beyondAnyEnd)) == nil
}

func openLock(dir string) (*os.File, error) {
	return create(filepath.Join(dir, "lock"), true, win32.ShareAll, windows.OPEN_ALWAYS, 0) // a folder itself cannot be locked
}

// CanWrite reports whether a folder's disk has room for a file of some size.
func CanWrite(dir string, size uint64) bool {
	var free uint64
	path, err := pathFor(dir)
	return err == nil && windows.GetDiskFreeSpaceEx(path, &free, nil, nil) == nil && free >= size
}

// Touched is documented for Linux.
func Touched(name string, _ fs.FileInfo) int64 {
	var basic struct{ Created, Accessed, Written, Changed, _ int64 }
	var file windows.ByHandleFileInformation
	path, err := pathFor(name)
	if err == nil {
		err = win32.Inspect(path, windows.FILE_READ_ATTRIBUTES, func(h windows.Handle) error {
			return errors.Join(windows.GetFileInformationByHandle(h, &file),
				windows.GetFileInformationByHandleEx(h, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))))
		})
	}
	if err != nil {
		return rand.Int64() // like no other version
	}
	return basic.Changed ^ (int64(file.FileIndexHigh)<<32 | int64(file.FileIndexLow))
}

// MemoryFile makes an empty file that nobody else can open, and that goes when it is closed. The system keeps it off the
// disk while it has memory.
func MemoryFile() (*os.File, error) {
	return create(temporaryName(""), true, 0, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_TEMPORARY|windows.FILE_FLAG_DELETE_ON_CLOSE)
}

func temporaryName(parent string) string {
	return filepath.Join(cmp.Or(parent, os.TempDir()), fmt.Sprintf("bromo-%016x", rand.Uint64()))
}

func makeTemporaryFolder(parent string) (string, error) {
	dir := temporaryName(parent)
	return dir, makeFolder(dir)
}

// Making a symbolic link is a privilege here, so a seal is a plain file.

func readSeal(path string) string {
	version, _ := os.ReadFile(path) // then there is none
	return string(version)
}

func writeSeal(path, version string) error { return os.WriteFile(path, []byte(version), 0o600) }
