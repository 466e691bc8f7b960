//go:build linux || darwin

package niofs

import (
	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const workingDir = int32(host.WorkingDir)

func registerFiles(c binding.Binder) {
	c.Bind("getcwd", "()[B", binding.Func0(func(e *binding.Env) (object.Object, error) { return e.NewBytes([]byte(e.Host.Files.Dir())) }))

	c.Bind("openat0", "(IJII)I", binding.Func4(openAt))
	c.Bind("open0", "(JII)I", binding.Func3(func(e *binding.Env, path int64, flags, mode int32) (int32, error) {
		return openAt(e, workingDir, path, flags, mode)
	}))
	c.Bind("dup", "(I)I", binding.Func1(dup))
	c.Bind("close0", "(I)V", binding.Proc1(closeFD[int32]))
	c.Bind("read0", "(IJI)I", binding.Func3(read))
	c.Bind("write0", "(IJI)I", binding.Func3(write))

	c.Bind("opendir0", "(J)J", binding.Func1(openDirectory))
	c.Bind("fdopendir", "(I)J", binding.Func1(asDirectory))
	c.Bind("readdir0", "(J)[B", binding.Func1(nextName))
	c.Bind("closedir", "(J)V", binding.Proc1(closeFD[int64]))

	c.Bind("unlinkat0", "(IJI)V", binding.Proc3(unlinkAt))
	c.Bind("unlink0", "(J)V", binding.Proc1(func(e *binding.Env, path int64) error { return unlinkAt(e, workingDir, path, 0) }))
	c.Bind("rmdir0", "(J)V", binding.Proc1(func(e *binding.Env, path int64) error {
		return unlinkAt(e, workingDir, path, unix.AT_REMOVEDIR)
	}))
	c.Bind("renameat0", "(IJIJ)V", binding.Proc4(renameAt))
	c.Bind("rename0", "(JJ)V", binding.Proc2(func(e *binding.Env, from, to int64) error {
		return renameAt(e, workingDir, from, workingDir, to)
	}))
	c.Bind("mkdir0", "(JI)V", binding.Proc2(mkdir))
	c.Bind("mknod0", "(JIJ)V", binding.Proc3(mknod))
	c.Bind("link0", "(JJ)V", binding.Proc2(link))
	c.Bind("symlink0", "(JJ)V", binding.Proc2(symlink))
	c.Bind("readlink0", "(J)[B", binding.Func1(readlink))
	c.Bind("realpath0", "(J)[B", binding.Func1(realPath))
}

func openAt(e *binding.Env, dir int32, path int64, flags, mode int32) (int32, error) {
	caller := e.Caller()
	return number(e, func() (host.FD, error) {
		fd, _, err := e.Host.Files.Open(caller, host.FD(dir), cString(e, path), int(flags), uint32(mode))
		return fd, err
	})
}

func dup(e *binding.Env, fd int32) (int32, error) {
	return number(e, func() (host.FD, error) { return e.Host.Descriptors.Dup(host.FD(fd)) })
}

func closeFD[T int32 | int64](e *binding.Env, fd T) error {
	return exception(e, oscall.Close(e, host.FD(fd)))
}

func read(e *binding.Env, fd int32, address int64, length int32) (int32, error) {
	caller := e.Caller()
	return number(e, func() (int, error) {
		return e.Host.Descriptors.Read(caller, host.FD(fd), oscall.Memory(e, address, length))
	})
}

func write(e *binding.Env, fd int32, address int64, length int32) (int32, error) {
	caller := e.Caller()
	return number(e, func() (int, error) {
		return e.Host.Descriptors.Write(caller, host.FD(fd), oscall.Memory(e, address, length))
	})
}

func openDirectory(e *binding.Env, path int64) (int64, error) {
	fd, err := openAt(e, workingDir, path, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	return int64(fd), err
}

func asDirectory(e *binding.Env, fd int32) (int64, error) {
	return int64(fd), do(e, func() error {
		stat, err := e.Host.Files.Fstat(host.FD(fd))
		if err == nil && !stat.IsDir() {
			return unix.ENOTDIR
		}
		return err
	})
}

func nextName(e *binding.Env, dir int64) (object.Object, error) {
	return text(e, func() (string, error) { return e.Host.Files.NextName(host.FD(dir)) })
}

func unlinkAt(e *binding.Env, dir int32, path int64, flags int32) error {
	return do(e, func() error { return e.Host.Files.Remove(host.FD(dir), cString(e, path), flags&unix.AT_REMOVEDIR != 0) })
}

func renameAt(e *binding.Env, fromDir int32, from int64, toDir int32, to int64) error {
	return do(e, func() error {
		return e.Host.Files.Rename(host.FD(fromDir), cString(e, from), host.FD(toDir), cString(e, to))
	})
}

func mkdir(e *binding.Env, path int64, mode int32) error {
	return do(e, func() error { return e.Host.Files.Mkdir(cString(e, path), uint32(mode)) })
}

func mknod(e *binding.Env, path int64, mode int32, device int64) error {
	return do(e, func() error { return e.Host.Files.Mknod(cString(e, path), uint32(mode), int(device)) })
}

func link(e *binding.Env, existing, path int64) error {
	return do(e, func() error { return e.Host.Files.Link(cString(e, existing), cString(e, path)) })
}

func symlink(e *binding.Env, target, path int64) error {
	return do(e, func() error { return e.Host.Files.Symlink(cString(e, target), cString(e, path)) })
}

func readlink(e *binding.Env, path int64) (object.Object, error) {
	return text(e, func() (string, error) { return e.Host.Files.Readlink(cString(e, path)) })
}

func realPath(e *binding.Env, path int64) (object.Object, error) {
	return text(e, func() (string, error) { return e.Host.Files.RealPath(cString(e, path)) })
}
