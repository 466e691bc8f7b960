//go:build linux || darwin

package javaio

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The natives behind java.io.File. Most answer any failure with false, zero or null.

func registerFileSystem(r *binding.Registry) {
	c := r.Class("java/io/UnixFileSystem")
	c.Setup("initIDs")
	c.Bind("canonicalize0", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func2(canonicalize))
	c.Bind("getBooleanAttributes0", "(Ljava/io/File;)I", binding.Func2(fileKind))
	c.Bind("checkAccess0", "(Ljava/io/File;I)Z", binding.Func3(checkAccess))
	c.Bind("getLastModifiedTime0", "(Ljava/io/File;)J", binding.Func2(lastModified))
	c.Bind("getLength0", "(Ljava/io/File;)J", binding.Func2(fileLength))
	c.Bind("setPermission0", "(Ljava/io/File;IZZ)Z", binding.Func5(setPermission))
	c.Bind("setReadOnly0", "(Ljava/io/File;)Z", binding.Func2(setReadOnly))
	c.Bind("setLastModifiedTime0", "(Ljava/io/File;J)Z", binding.Func3(setLastModified))
	c.Bind("createFileExclusively0", "(Ljava/lang/String;)Z", binding.Func2(createFile))
	c.Bind("createDirectory0", "(Ljava/io/File;)Z", binding.Func2(createDirectory))
	c.Bind("delete0", "(Ljava/io/File;)Z", binding.Func2(remove))
	c.Bind("rename0", "(Ljava/io/File;Ljava/io/File;)Z", binding.Func3(rename))
	c.Bind("list0", "(Ljava/io/File;)[Ljava/lang/String;", binding.Func2(list))
	c.Bind("getSpace0", "(Ljava/io/File;I)J", binding.Func3(space))
	c.Bind("getNameMax0", "(Ljava/lang/String;)J", binding.Func2(longestName))
}

// canonicalize resolves the longest leading part of an absolute path that exists, and tidies the rest as text.
func canonicalize(e *binding.Env, _, name object.Handle) (object.Object, error) {
	whole := name.Text()
	canonical, err := oscall.Call(e, func() (string, error) {
		for end := len(whole); end > 0; end = strings.LastIndexByte(whole[:end], '/') {
			resolved, err := e.Host.Files.RealPath(whole[:end])
			if err == nil {
				return path.Join(resolved, whole[end:]), nil
			}
			isAbsent := slices.Contains([]unix.Errno{unix.ENOENT, unix.ENOTDIR, unix.EACCES}, host.Errno(err))
			if !isAbsent && (end < len(whole) || end > unix.PathMax) { // the last name may be wrong in any way
				return "", err
			}
		}
		return path.Clean(whole), nil
	})
	if err != nil {
		return object.Object{}, oscall.IOException(err)
	}
	return e.NewString(canonical)
}

func fileKind(e *binding.Env, _, file object.Handle) (int32, error) {
	const exists, regular, directory = 1, 2, 4
	switch describe(e, file).Mode & unix.S_IFMT {
	case 0:
		return 0, nil
	case unix.S_IFREG:
		return exists | regular, nil
	case unix.S_IFDIR:
		return exists | directory, nil
	}
	return exists, nil
}

// Java numbers reading, writing and executing as the system does.
func checkAccess(e *binding.Env, _, file object.Handle, access int32) (bool, error) {
	return try(e, file, func(path string) error { return e.Host.Files.Access(path, uint32(access)) })
}

func setPermission(e *binding.Env, _, file object.Handle, access int32, enable, ownerOnly bool) (bool, error) {
	bits := uint32(access) * 0o111
	if ownerOnly {
		bits &= unix.S_IRWXU
	}
	return try(e, file, func(path string) error {
		stat, err := e.Host.Files.Stat(host.WorkingDir, path, true)
		if err != nil {
			return err
		}
		mode := stat.Mode &^ bits
		if enable {
			mode |= bits
		}
		return e.Host.Files.Chmod(host.WorkingDir, path, mode)
	})
}

func setReadOnly(e *binding.Env, this, file object.Handle) (bool, error) {
	return setPermission(e, this, file, unix.W_OK, false, false)
}

func setLastModified(e *binding.Env, _, file object.Handle, milliseconds int64) (bool, error) {
	return try(e, file, func(path string) error {
		return e.Host.Files.SetTimes(host.WorkingDir, path, time.Time{}, time.UnixMilli(milliseconds), true)
	})
}

func createFile(e *binding.Env, _, name object.Handle) (bool, error) {
	path := name.Text()
	err := oscall.Do(e, func() error {
		fd, _, err := e.Host.Files.Open(host.Caller{}, host.WorkingDir, path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		return e.Host.Descriptors.Close(fd)
	})
	if errors.Is(err, unix.EEXIST) || path == "/" {
		return false, nil
	}
	return true, oscall.IOException(err)
}

func createDirectory(e *binding.Env, _, file object.Handle) (bool, error) {
	return try(e, file, func(path string) error { return e.Host.Files.Mkdir(path, 0o777) })
}

func remove(e *binding.Env, _, file object.Handle) (bool, error) {
	return try(e, file, func(path string) error {
		err := e.Host.Files.Remove(host.WorkingDir, path, false)
		if errors.Is(err, unix.EISDIR) {
			return e.Host.Files.Remove(host.WorkingDir, path, true)
		}
		return err
	})
}

func rename(e *binding.Env, _, from, to object.Handle) (bool, error) {
	target := pathOf(to)
	return try(e, from, func(path string) error { return e.Host.Files.Rename(host.WorkingDir, path, host.WorkingDir, target) })
}

func list(e *binding.Env, _, file object.Handle) (object.Object, error) {
	var names []string
	ok, err := try(e, file, func(path string) error {
		dir, _, err := e.Host.Files.Open(host.Caller{}, host.WorkingDir, path, unix.O_RDONLY|unix.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		for {
			name, err := e.Host.Files.NextName(dir)
			if name == "" {
				return errors.Join(err, e.Host.Descriptors.Close(dir))
			}
			names = append(names, name)
		}
	})
	if !ok {
		return object.Object{}, err
	}
	return e.NewStrings(names)
}

func describeStore(e *binding.Env, path string) (stat unix.Statfs_t) {
	e.Blocking(func() { stat, _ = e.Host.Files.StatFS(path) })
	return stat
}

func space(e *binding.Env, _, file object.Handle, which int32) (int64, error) {
	stat := describeStore(e, pathOf(file))
	totalFreeUsable := [...]uint64{stat.Blocks, stat.Bfree, stat.Bavail}
	return int64(totalFreeUsable[which] * uint64(files.BlockSize(&stat))), nil
}

func longestName(e *binding.Env, _, dir object.Handle) (int64, error) {
	stat := describeStore(e, dir.Text())
	return cmp.Or(files.LongestName(&stat), unix.NAME_MAX), nil
}
