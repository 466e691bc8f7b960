package niofs

import (
	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerFiles(c binding.Binder) {
	c.Bind("CreateFile0", "(JIIJII)J", binding.Func6(create))
	c.Bind("CloseHandle", "(J)V", binding.Proc1(closeHandle))
	c.Bind("DeleteFile0", "(J)V", binding.Proc1(func(e *binding.Env, path int64) error {
		return do(e, func() error { return e.Host.Files.Remove(wide(e, path), false) })
	}))
	c.Bind("RemoveDirectory0", "(J)V", binding.Proc1(func(e *binding.Env, path int64) error {
		return do(e, func() error { return e.Host.Files.Remove(wide(e, path), true) })
	}))
	c.Bind("CreateDirectory0", "(JJ)V", binding.Proc2(func(e *binding.Env, path, descriptor int64) error {
		return do(e, func() error { return e.Host.Files.Mkdir(wide(e, path), pointer(e, descriptor)) })
	}))
	c.Bind("CopyFileEx0", "(JJIJ)V", binding.Proc4(func(e *binding.Env, from, to int64, flags int32, cancel int64) error {
		return do(e, func() error { return e.Host.Files.Copy(wide(e, from), wide(e, to), uint32(flags), pointer(e, cancel)) })
	}))
	c.Bind("MoveFileEx0", "(JJI)V", binding.Proc3(func(e *binding.Env, from, to int64, flags int32) error {
		return do(e, func() error { return e.Host.Files.Move(wide(e, from), wide(e, to), uint32(flags)) })
	}))
	c.Bind("CreateSymbolicLink0", "(JJI)V", binding.Proc3(func(e *binding.Env, link, target int64, flags int32) error {
		return do(e, func() error { return e.Host.Files.Symlink(wide(e, target), wide(e, link), uint32(flags)) })
	}))
	c.Bind("CreateHardLink0", "(JJ)V", binding.Proc2(func(e *binding.Env, link, existing int64) error {
		return do(e, func() error { return e.Host.Files.Link(wide(e, existing), wide(e, link)) })
	}))
	c.Bind("GetFullPathName0", "(J)"+aString, binding.Func1(func(e *binding.Env, path int64) (object.Object, error) {
		return text(e, func() (string, error) { return e.Host.Files.FullPath(wide(e, path)) })
	}))
	c.Bind("GetFinalPathNameByHandle", "(J)"+aString, binding.Func1(func(e *binding.Env, fd int64) (object.Object, error) {
		return text(e, func() (string, error) { return e.Host.Files.FinalPath(host.FD(fd)) })
	}))

	c.Bind("GetFileAttributes0", "(J)I", binding.Func1(func(e *binding.Env, path int64) (int32, error) {
		status, err := describe(e, path)
		return int32(status.Attributes), err
	}))
	c.Bind("GetFileAttributesEx0", "(JJ)V", binding.Proc2(func(e *binding.Env, path, into int64) error {
		status, err := describe(e, path)
		*at[windows.Win32FileAttributeData](e, into) = status.AttributeData()
		return err
	}))
	c.Bind("GetFileInformationByHandle0", "(JJ)V", binding.Proc2(func(e *binding.Env, fd, into int64) error {
		status, err := call(e, func() (files.Status, error) { return e.Host.Files.Fstat(host.FD(fd)) })
		*at[windows.ByHandleFileInformation](e, into) = status.Information()
		return err
	}))
	c.Bind("GetFileSizeEx", "(J)J", binding.Func1(func(e *binding.Env, fd int64) (int64, error) {
		return call(e, func() (int64, error) { return e.Host.Files.Size(host.FD(fd)) })
	}))
	c.Bind("SetFileAttributes0", "(JI)V", binding.Proc2(func(e *binding.Env, path int64, attributes int32) error {
		return do(e, func() error { return e.Host.Files.SetAttributes(wide(e, path), uint32(attributes)) })
	}))
	c.Bind("SetFileTime0", "(JJJJ)V", binding.Proc4(func(e *binding.Env, fd, born, accessed, modified int64) error {
		return do(e, func() error { return e.Host.Files.SetTimes(host.FD(fd), born, accessed, modified) })
	}))
	c.Bind("SetEndOfFile", "(J)V", binding.Proc1(func(e *binding.Env, fd int64) error {
		return do(e, func() error { return e.Host.Files.EndHere(host.FD(fd)) })
	}))
	c.Bind("DeviceIoControlSetSparse", "(J)V", binding.Proc1(func(e *binding.Env, fd int64) error {
		return do(e, func() error { return e.Host.Files.Request(host.FD(fd), windows.FSCTL_SET_SPARSE, nil) })
	}))
	c.Bind("DeviceIoControlGetReparsePoint", "(JJI)V", binding.Proc3(func(e *binding.Env, fd, into int64, size int32) error {
		return do(e, func() error {
			return e.Host.Files.Request(host.FD(fd), windows.FSCTL_GET_REPARSE_POINT, oscall.Memory(e, into, size))
		})
	}))
}

func create(e *binding.Env, path int64, access, share int32, descriptor int64, disposition, flags int32) (int64, error) {
	o := files.Opening{Access: uint32(access), Share: uint32(share), Disposition: uint32(disposition), Flags: uint32(flags), Security: pointer(e, descriptor)}
	fd, err := call(e, func() (host.FD, error) { return e.Host.Files.Create(wide(e, path), o) })
	return int64(fd), err
}

// closeHandle has no way to report a failure. The handles that only stand for something are negative, and so are not found.
func closeHandle(e *binding.Env, fd int64) error {
	_, err := oscall.Succeeded(oscall.Close(e, host.FD(fd)))
	return err
}

func describe(e *binding.Env, path int64) (files.Status, error) {
	return call(e, func() (files.Status, error) { return e.Host.Files.Stat(host.WorkingDir, wide(e, path), false) })
}
