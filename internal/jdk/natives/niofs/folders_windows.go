package niofs

import (
	"cmp"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerSearches(c binding.Binder) {
	c.Bind("FindFirstFile0", "(JL"+dispatcher+"$FirstFile;)V", binding.Proc2(func(e *binding.Env, pattern int64, first object.Handle) error {
		search, found, err := findFirst(e, pattern)
		if err != nil {
			return err
		}
		object.SetField(first.Get(), known.FirstFileHandle, int64(search))
		object.SetField(first.Get(), known.FirstFileAttributes, int32(found.FileAttributes))
		return oscall.SetText(e, first, known.FirstFileName, found.Name())
	}))
	c.Bind("FindFirstFile1", "(JJ)J", binding.Func2(func(e *binding.Env, pattern, into int64) (int64, error) {
		search, found, err := findFirst(e, pattern)
		if err == nil {
			*at[files.Found](e, into) = *found
		}
		return int64(search), err
	}))
	c.Bind("FindNextFile0", "(JJ)"+aString, binding.Func2(func(e *binding.Env, search, into int64) (object.Object, error) {
		return text(e, func() (string, error) {
			found, err := e.Host.Files.FindNext(host.FD(search))
			if found == nil || err != nil {
				return "", err
			}
			*at[files.Found](e, into) = *found
			return found.Name(), nil
		})
	}))
	c.Bind("FindFirstStream0", "(JL"+dispatcher+"$FirstStream;)V", binding.Proc2(func(e *binding.Env, path int64, first object.Handle) error {
		var name string
		search, err := call(e, func() (search host.FD, err error) {
			search, name, err = e.Host.Files.FindFirstStream(wide(e, path))
			return search, err
		})
		if err != nil {
			return err
		}
		object.SetField(first.Get(), known.FirstStreamHandle, int64(search))
		return oscall.SetText(e, first, known.FirstStreamName, name)
	}))
	c.Bind("FindNextStream0", "(J)"+aString, binding.Func1(func(e *binding.Env, search int64) (object.Object, error) {
		return text(e, func() (string, error) { return e.Host.Files.FindNextStream(host.FD(search)) })
	}))
	c.Bind("FindClose", "(J)V", binding.Proc1(closeHandle))
}

func findFirst(e *binding.Env, pattern int64) (search host.FD, found *files.Found, err error) {
	err = do(e, func() (err error) {
		search, found, err = e.Host.Files.FindFirst(wide(e, pattern))
		return err
	})
	return search, found, err
}

func registerVolumes(c binding.Binder) {
	c.Bind("GetLogicalDrives", "()I", binding.Func0(func(e *binding.Env) (int32, error) {
		drives, err := call(e, e.Host.Files.Drives)
		return int32(drives), err
	}))
	c.Bind("GetDriveType0", "(J)I", binding.Func1(func(e *binding.Env, root int64) (int32, error) {
		return call(e, func() (int32, error) { return int32(e.Host.Files.DriveType(wide(e, root))), nil })
	}))
	c.Bind("GetVolumePathName0", "(J)"+aString, binding.Func1(func(e *binding.Env, path int64) (object.Object, error) {
		return text(e, func() (string, error) { return e.Host.Files.RootOf(wide(e, path)) })
	}))
	c.Bind("GetVolumeInformation0", "(JL"+dispatcher+"$VolumeInformation;)V", binding.Proc2(func(e *binding.Env, root int64, into object.Handle) error {
		volume, err := call(e, func() (files.Volume, error) { return e.Host.Files.Volume(wide(e, root)) })
		if err != nil {
			return err
		}
		object.SetField(into.Get(), known.VolumeSerialNumber, int32(volume.Serial))
		object.SetField(into.Get(), known.VolumeFlags, int32(volume.Flags))
		return cmp.Or(oscall.SetText(e, into, known.VolumeName, volume.Name), oscall.SetText(e, into, known.VolumeFileSystemName, volume.FileSystem))
	}))
	c.Bind("GetDiskFreeSpaceEx0", "(JL"+dispatcher+"$DiskFreeSpace;)V", binding.Proc2(func(e *binding.Env, dir int64, into object.Handle) error {
		space, err := call(e, func() (files.Space, error) { return e.Host.Files.Space(wide(e, dir)) })
		object.SetField(into.Get(), known.DiskFreeSpaceUsable, int64(space.Usable))
		object.SetField(into.Get(), known.DiskFreeSpaceTotal, int64(space.Total))
		object.SetField(into.Get(), known.DiskFreeSpaceFree, int64(space.Free))
		return err
	}))
	c.Bind("GetDiskFreeSpace0", "(JL"+dispatcher+"$DiskFreeSpace;)V", binding.Proc2(func(e *binding.Env, root int64, into object.Handle) error {
		size, err := call(e, func() (uint32, error) { return e.Host.Files.SectorSize(wide(e, root)) })
		object.SetField(into.Get(), known.DiskFreeSpaceBytesPerSector, int64(size))
		return err
	}))
}

// registerWatches binds the watch service, whose OVERLAPPED and event the host has no use for.
func registerWatches(c binding.Binder) {
	const noEvent int64 = -1
	c.Bind("CreateEvent", "(ZZ)J", binding.Func2(func(*binding.Env, bool, bool) (int64, error) { return noEvent, nil }))
	c.Bind("CreateIoCompletionPort", "(JJJ)J", binding.Func3(func(e *binding.Env, fd, port, key int64) (int64, error) {
		port, err := oscall.JoinPort(e, fd, port, key)
		return port, failure(e, err)
	}))
	c.Bind("PostQueuedCompletionStatus", "(JJ)V", binding.Proc2(func(e *binding.Env, port, key int64) error {
		return failure(e, e.Host.Descriptors.Post(host.FD(port), key))
	}))
	c.Bind("GetQueuedCompletionStatus0", "(JL"+dispatcher+"$CompletionStatus;)V", binding.Proc2(func(e *binding.Env, port int64, status object.Handle) error {
		caller := e.Caller()
		done, err := call(e, func() (fdtable.Completion, error) { return e.Host.Descriptors.AwaitCompletion(caller, host.FD(port)) })
		object.SetField(status.Get(), known.CompletionStatusError, int32(host.Errno(done.Err)))
		object.SetField(status.Get(), known.CompletionStatusBytesTransferred, int32(done.Count))
		object.SetField(status.Get(), known.CompletionStatusCompletionKey, done.Key)
		return err
	}))
	c.Bind("ReadDirectoryChangesW", "(JJIZIJJ)V", binding.Proc7(func(e *binding.Env, fd, into int64, size int32, subtree bool, filter int32, _, _ int64) error {
		return do(e, func() error {
			return e.Host.Files.BeginWatch(host.FD(fd), oscall.Memory(e, into, size), subtree, uint32(filter))
		})
	}))
	c.Bind("CancelIo", "(J)V", binding.Proc1(func(e *binding.Env, fd int64) error {
		return do(e, func() error { return e.Host.Files.EndWatch(host.FD(fd)) })
	}))
	// It follows CancelIo, which has waited.
	c.Bind("GetOverlappedResult", "(JJ)I", binding.Func2(func(e *binding.Env, _, _ int64) (int32, error) {
		return 0, failure(e, windows.ERROR_OPERATION_ABORTED)
	}))
}
