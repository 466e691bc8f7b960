//go:build linux

package niofs

import (
	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerAttributes(c binding.Binder) {
	const attributes = "Lsun/nio/fs/UnixFileAttributes;"
	c.Bind("stat0", "(J"+attributes+")I", binding.Func2(func(e *binding.Env, path int64, into object.Handle) (int32, error) {
		return int32(host.Errno(stat(e, workingDir, cString(e, path), 0, into))), nil
	}))
	c.Bind("lstat0", "(J"+attributes+")V", binding.Proc2(func(e *binding.Env, path int64, into object.Handle) error {
		return exception(e, stat(e, workingDir, cString(e, path), unix.AT_SYMLINK_NOFOLLOW, into))
	}))
	c.Bind("fstat0", "(I"+attributes+")V", binding.Proc2(func(e *binding.Env, fd int32, into object.Handle) error {
		return exception(e, stat(e, fd, "", unix.AT_EMPTY_PATH, into))
	}))
	c.Bind("fstatat0", "(IJI"+attributes+")V", binding.Proc4(func(e *binding.Env, dir int32, path int64, flags int32, into object.Handle) error {
		return exception(e, stat(e, dir, cString(e, path), int(flags), into))
	}))
	c.Bind("statvfs0", "(JLsun/nio/fs/UnixFileStoreAttributes;)V", binding.Proc2(statStore))
	c.Bind("access0", "(JI)I", binding.Func2(access))

	c.Bind("chown0", "(JII)V", binding.Proc3(chown(0)))
	c.Bind("lchown0", "(JII)V", binding.Proc3(chown(unix.AT_SYMLINK_NOFOLLOW)))
	c.Bind("fchown0", "(III)V", binding.Proc3(func(e *binding.Env, fd, user, group int32) error {
		return control(e, fd, func(sys int) error { return unix.Fchown(sys, int(user), int(group)) })
	}))
	c.Bind("fchmodat0", "(IJII)V", binding.Proc4(chmodAt))
	c.Bind("chmod0", "(JI)V", binding.Proc2(func(e *binding.Env, path int64, mode int32) error {
		return chmodAt(e, workingDir, path, mode, 0)
	}))
	c.Bind("fchmod0", "(II)V", binding.Proc2(func(e *binding.Env, fd, mode int32) error {
		return control(e, fd, func(sys int) error { return unix.Fchmod(sys, uint32(mode)) })
	}))
	c.Bind("fchmodatNoFollowSupported0", "()Z", oscall.Constant(false)) // it needs Linux 6.6, and the JDK has another way
	c.Bind("utimensat0", "(IJJJI)V", binding.Proc5(func(e *binding.Env, dir int32, path, accessed, modified int64, flags int32) error {
		return setTimes(e, dir, cString(e, path), accessed, modified, int(flags))
	}))
	c.Bind("futimens0", "(IJJ)V", binding.Proc3(func(e *binding.Env, fd int32, accessed, modified int64) error {
		return setTimes(e, fd, "", accessed, modified, unix.AT_EMPTY_PATH)
	}))

	c.Bind("fgetxattr0", "(IJJI)I", binding.Func4(getExtended))
	c.Bind("fsetxattr0", "(IJJI)V", binding.Proc4(setExtended))
	c.Bind("fremovexattr0", "(IJ)V", binding.Proc2(removeExtended))
	c.Bind("flistxattr", "(IJI)I", binding.Func3(listExtended))
}

func stat(e *binding.Env, dir int32, path string, flags int, into object.Handle) error {
	s, err := oscall.Call(e, func() (unix.Statx_t, error) { return e.Host.Stat(host.FD(dir), path, flags) })
	if err != nil {
		return err
	}
	o := into.Get()
	setTime := func(seconds, nanoseconds known.Field, t unix.StatxTimestamp) {
		object.SetField(o, seconds, t.Sec)
		object.SetField(o, nanoseconds, int64(t.Nsec))
	}
	object.SetField(o, known.UnixFileAttributesStMode, int32(s.Mode))
	object.SetField(o, known.UnixFileAttributesStIno, int64(s.Ino))
	object.SetField(o, known.UnixFileAttributesStDev, int64(unix.Mkdev(s.Dev_major, s.Dev_minor)))
	object.SetField(o, known.UnixFileAttributesStRdev, int64(unix.Mkdev(s.Rdev_major, s.Rdev_minor)))
	object.SetField(o, known.UnixFileAttributesStNlink, int32(s.Nlink))
	object.SetField(o, known.UnixFileAttributesStUID, int32(s.Uid))
	object.SetField(o, known.UnixFileAttributesStGID, int32(s.Gid))
	object.SetField(o, known.UnixFileAttributesStSize, int64(s.Size))
	setTime(known.UnixFileAttributesStAtimeSec, known.UnixFileAttributesStAtimeNsec, s.Atime)
	setTime(known.UnixFileAttributesStMtimeSec, known.UnixFileAttributesStMtimeNsec, s.Mtime)
	setTime(known.UnixFileAttributesStCtimeSec, known.UnixFileAttributesStCtimeNsec, s.Ctime)
	setTime(known.UnixFileAttributesStBirthtimeSec, known.UnixFileAttributesStBirthtimeNsec, s.Btime)
	object.SetField(o, known.UnixFileAttributesBirthtimeAvailable, s.Mask&unix.STATX_BTIME != 0)
	return nil
}

func statStore(e *binding.Env, path int64, into object.Handle) error {
	s, err := oscall.Call(e, func() (unix.Statfs_t, error) { return e.Host.StatFS(cString(e, path)) })
	if err != nil {
		return exception(e, err)
	}
	object.SetField(into.Get(), known.UnixFileStoreAttributesFFrsize, int64(s.Frsize))
	object.SetField(into.Get(), known.UnixFileStoreAttributesFBlocks, int64(s.Blocks))
	object.SetField(into.Get(), known.UnixFileStoreAttributesFBfree, int64(s.Bfree))
	object.SetField(into.Get(), known.UnixFileStoreAttributesFBavail, int64(s.Bavail))
	return nil
}

func access(e *binding.Env, path int64, mode int32) (int32, error) {
	return int32(host.Errno(oscall.Do(e, func() error { return e.Host.Access(cString(e, path), uint32(mode)) }))), nil
}

func chown(flags int) func(e *binding.Env, path int64, user, group int32) error {
	return func(e *binding.Env, path int64, user, group int32) error {
		return do(e, func() error { return e.Host.Chown(host.WorkingDir, cString(e, path), int(user), int(group), flags) })
	}
}

func chmodAt(e *binding.Env, dir int32, path int64, mode, flags int32) error {
	return do(e, func() error { return e.Host.Chmod(host.FD(dir), cString(e, path), uint32(mode), int(flags)) })
}

func setTimes(e *binding.Env, dir int32, path string, accessed, modified int64, flags int) error {
	return do(e, func() error {
		return e.Host.SetTimes(host.FD(dir), path, unix.NsecToTimespec(accessed), unix.NsecToTimespec(modified), flags)
	})
}

func getExtended(e *binding.Env, fd int32, name, value int64, length int32) (int32, error) {
	n, err := oscall.With(e, host.FD(fd), func(sys int) (int, error) {
		return unix.Fgetxattr(sys, cString(e, name), oscall.Memory(e, value, length))
	})
	return int32(n), exception(e, err)
}

func setExtended(e *binding.Env, fd int32, name, value int64, length int32) error {
	return control(e, fd, func(sys int) error { return unix.Fsetxattr(sys, cString(e, name), oscall.Memory(e, value, length), 0) })
}

func removeExtended(e *binding.Env, fd int32, name int64) error {
	return control(e, fd, func(sys int) error { return unix.Fremovexattr(sys, cString(e, name)) })
}

func listExtended(e *binding.Env, fd int32, list int64, length int32) (int32, error) {
	n, err := oscall.With(e, host.FD(fd), func(sys int) (int, error) { return unix.Flistxattr(sys, oscall.Memory(e, list, length)) })
	return int32(n), exception(e, err)
}
