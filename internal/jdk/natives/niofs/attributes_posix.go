//go:build linux || darwin

package niofs

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/files"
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
		return exception(e, describe(e, into, func() (files.Status, error) { return e.Host.Files.Fstat(host.FD(fd)) }))
	}))
	c.Bind("fstatat0", "(IJI"+attributes+")V", binding.Proc4(func(e *binding.Env, dir int32, path int64, flags int32, into object.Handle) error {
		return exception(e, stat(e, dir, cString(e, path), int(flags), into))
	}))
	c.Of(known.JDK26).Bind("fstatat0", "(IJI"+attributes+")I", binding.Func4(func(e *binding.Env, dir int32, path int64, flags int32, into object.Handle) (int32, error) {
		return int32(host.Errno(stat(e, dir, cString(e, path), int(flags), into))), nil
	}))
	c.Bind("statvfs0", "(JLsun/nio/fs/UnixFileStoreAttributes;)V", binding.Proc2(statStore))
	c.Bind("access0", "(JI)I", binding.Func2(access))

	c.Bind("chown0", "(JII)V", binding.Proc3(chown(true)))
	c.Bind("lchown0", "(JII)V", binding.Proc3(chown(false)))
	c.Bind("fchown0", "(III)V", binding.Proc3(func(e *binding.Env, fd, user, group int32) error {
		return do(e, func() error { return e.Host.Files.Fchown(host.FD(fd), int(user), int(group)) })
	}))
	c.Bind("fchmodat0", "(IJII)V", binding.Proc4(chmodAt))
	c.Bind("chmod0", "(JI)V", binding.Proc2(func(e *binding.Env, path int64, mode int32) error {
		return chmodAt(e, workingDir, path, mode, 0)
	}))
	c.Bind("fchmod0", "(II)V", binding.Proc2(func(e *binding.Env, fd, mode int32) error {
		return do(e, func() error { return e.Host.Files.Fchmod(host.FD(fd), uint32(mode)) })
	}))
	c.Bind("fchmodatNoFollowSupported0", "()Z", oscall.Constant(false)) // it needs Linux 6.6, and the JDK has another way
	c.Bind("utimensat0", "(IJJJI)V", binding.Proc5(func(e *binding.Env, dir int32, path, accessed, modified int64, flags int32) error {
		return do(e, func() error {
			return e.Host.Files.SetTimes(host.FD(dir), cString(e, path), time.Unix(0, accessed), time.Unix(0, modified), follows(int(flags)))
		})
	}))
	c.Bind("futimens0", "(IJJ)V", binding.Proc3(func(e *binding.Env, fd int32, accessed, modified int64) error {
		return do(e, func() error {
			return e.Host.Files.SetOpenTimes(host.FD(fd), time.Unix(0, accessed), time.Unix(0, modified))
		})
	}))
	registerMicrosecondTimes(c.Of(known.JDK21))

	c.Bind("fgetxattr0", "(IJJI)I", binding.Func4(getExtended))
	c.Bind("fsetxattr0", "(IJJI)V", binding.Proc4(setExtended))
	c.Bind("fremovexattr0", "(IJ)V", binding.Proc2(removeExtended))
	c.Bind("flistxattr", "(IJI)I", binding.Func3(listExtended))
}

func registerMicrosecondTimes(c binding.Binder) {
	for _, name := range []string{"utimes0", "lutimes0"} {
		c.Bind(name, "(JJJ)V", binding.Proc3(func(e *binding.Env, path, accessed, modified int64) error {
			return do(e, func() error {
				return e.Host.Files.SetTimes(host.FD(workingDir), cString(e, path), time.UnixMicro(accessed), time.UnixMicro(modified), name == "utimes0")
			})
		}))
	}
	c.Bind("futimes0", "(IJJ)V", binding.Proc3(func(e *binding.Env, fd int32, accessed, modified int64) error {
		return do(e, func() error {
			return e.Host.Files.SetOpenTimes(host.FD(fd), time.UnixMicro(accessed), time.UnixMicro(modified))
		})
	}))
}

func follows(flags int) bool { return flags&unix.AT_SYMLINK_NOFOLLOW == 0 }

func stat(e *binding.Env, dir int32, path string, flags int, into object.Handle) error {
	return describe(e, into, func() (files.Status, error) { return e.Host.Files.Stat(host.FD(dir), path, follows(flags)) })
}

// describe fills a UnixFileAttributes.
func describe(e *binding.Env, into object.Handle, ask func() (files.Status, error)) error {
	s, err := oscall.Call(e, ask)
	if err != nil {
		return err
	}
	o := into.Get()
	setTime := func(seconds, nanoseconds known.Field, t time.Time) {
		object.SetField(o, seconds, t.Unix())
		object.SetField(o, nanoseconds, int64(t.Nanosecond()))
	}
	object.SetField(o, known.UnixFileAttributesStMode, int32(s.Mode))
	object.SetField(o, known.UnixFileAttributesStIno, int64(s.Inode))
	object.SetField(o, known.UnixFileAttributesStDev, int64(s.Device))
	object.SetField(o, known.UnixFileAttributesStRdev, int64(s.SpecialDevice))
	object.SetField(o, known.UnixFileAttributesStNlink, int32(s.Links))
	object.SetField(o, known.UnixFileAttributesStUID, int32(s.User))
	object.SetField(o, known.UnixFileAttributesStGID, int32(s.Group))
	object.SetField(o, known.UnixFileAttributesStSize, s.Size)
	setTime(known.UnixFileAttributesStAtimeSec, known.UnixFileAttributesStAtimeNsec, s.Accessed)
	setTime(known.UnixFileAttributesStMtimeSec, known.UnixFileAttributesStMtimeNsec, s.Modified)
	setTime(known.UnixFileAttributesStCtimeSec, known.UnixFileAttributesStCtimeNsec, s.Changed)
	setTime(known.UnixFileAttributesStBirthtimeSec, known.UnixFileAttributesStBirthtimeNsec, cmp.Or(s.Born, s.Modified))
	object.SetField(o, known.UnixFileAttributesBirthtimeAvailable, !s.Born.IsZero())
	return nil
}

func statStore(e *binding.Env, path int64, into object.Handle) error {
	s, err := oscall.Call(e, func() (unix.Statfs_t, error) { return e.Host.Files.StatFS(cString(e, path)) })
	if err != nil {
		return exception(e, err)
	}
	object.SetField(into.Get(), known.UnixFileStoreAttributesFFrsize, files.BlockSize(&s))
	object.SetField(into.Get(), known.UnixFileStoreAttributesFBlocks, int64(s.Blocks))
	object.SetField(into.Get(), known.UnixFileStoreAttributesFBfree, int64(s.Bfree))
	object.SetField(into.Get(), known.UnixFileStoreAttributesFBavail, int64(s.Bavail))
	return nil
}

func access(e *binding.Env, path int64, mode int32) (int32, error) {
	return int32(host.Errno(oscall.Do(e, func() error { return e.Host.Files.Access(cString(e, path), uint32(mode)) }))), nil
}

func chown(follow bool) func(e *binding.Env, path int64, user, group int32) error {
	return func(e *binding.Env, path int64, user, group int32) error {
		return do(e, func() error {
			return e.Host.Files.Chown(cString(e, path), int(user), int(group), follow)
		})
	}
}

func chmodAt(e *binding.Env, dir int32, path int64, mode, flags int32) error {
	if !follows(int(flags)) {
		return exception(e, unix.ENOTSUP)
	}
	return do(e, func() error { return e.Host.Files.Chmod(host.FD(dir), cString(e, path), uint32(mode)) })
}

func getExtended(e *binding.Env, fd int32, name, value int64, length int32) (int32, error) {
	return number(e, func() (int, error) {
		return e.Host.Files.Attribute(host.FD(fd), cString(e, name), oscall.Memory(e, value, length))
	})
}

func setExtended(e *binding.Env, fd int32, name, value int64, length int32) error {
	return do(e, func() error {
		return e.Host.Files.SetAttribute(host.FD(fd), cString(e, name), oscall.Memory(e, value, length))
	})
}

func removeExtended(e *binding.Env, fd int32, name int64) error {
	return do(e, func() error { return e.Host.Files.RemoveAttribute(host.FD(fd), cString(e, name)) })
}

func listExtended(e *binding.Env, fd int32, list int64, length int32) (int32, error) {
	return number(e, func() (int, error) { return e.Host.Files.AttributeNames(host.FD(fd), oscall.Memory(e, list, length)) })
}
