package javaio

// The natives behind java.io.File. Most answer any failure with false, zero or null.

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const readOnly = windows.FILE_ATTRIBUTE_READONLY

func registerFileSystem(r *binding.Registry) {
	const aString, aFile = "Ljava/lang/String;", "Ljava/io/File;"
	c := r.Class("java/io/WinNTFileSystem")
	c.Setup("initIDs")
	c.Bind("getDriveDirectory", "(I)"+aString, binding.Func2(driveDirectory))
	c.Bind("canonicalize0", "("+aString+")"+aString, binding.Func2(canonicalize))
	c.Bind("getFinalPath0", "("+aString+")"+aString, binding.Func2(func(_ *binding.Env, _, canonical object.Handle) (object.Object, error) {
		return canonical.Get(), nil // canonicalize has followed the links
	}))
	c.Bind("getBooleanAttributes0", "("+aFile+")I", binding.Func2(fileKind))
	c.Bind("checkAccess0", "("+aFile+"I)Z", binding.Func3(checkAccess))
	c.Bind("getLastModifiedTime0", "("+aFile+")J", binding.Func2(lastModified))
	c.Bind("getLength0", "("+aFile+")J", binding.Func2(fileLength))
	c.Bind("setPermission0", "("+aFile+"IZZ)Z", binding.Func5(setPermission))
	c.Bind("setReadOnly0", "("+aFile+")Z", binding.Func2(func(e *binding.Env, this, file object.Handle) (bool, error) {
		return setPermission(e, this, file, writing, false, false)
	}))
	c.Bind("setLastModifiedTime0", "("+aFile+"J)Z", binding.Func3(func(e *binding.Env, _, file object.Handle, milliseconds int64) (bool, error) {
		return try(e, file, func(path string) error { return e.Host.Files.SetModified(path, time.UnixMilli(milliseconds)) })
	}))
	c.Bind("createFileExclusively0", "("+aString+")Z", binding.Func2(createFile))
	c.Bind("createDirectory0", "("+aFile+")Z", binding.Func2(func(e *binding.Env, _, file object.Handle) (bool, error) {
		return try(e, file, func(path string) error { return e.Host.Files.Mkdir(path, nil) })
	}))
	c.Bind("delete0", "("+aFile+"Z)Z", binding.Func3(remove))
	c.Of(known.JDK21).Bind("delete0", "("+aFile+")Z", binding.Func2(func(e *binding.Env, this, file object.Handle) (bool, error) {
		return remove(e, this, file, true)
	}))
	c.Bind("rename0", "("+aFile+aFile+")Z", binding.Func3(func(e *binding.Env, _, from, to object.Handle) (bool, error) {
		target := pathOf(to)
		return try(e, from, func(path string) error { return e.Host.Files.Move(path, target, windows.MOVEFILE_COPY_ALLOWED) })
	}))
	c.Bind("list0", "("+aFile+")["+aString, binding.Func2(list))
	c.Bind("listRoots0", "()I", binding.Func0(func(e *binding.Env) (int32, error) {
		drives, _ := oscall.Call(e, e.Host.Files.Drives)
		return int32(drives), nil
	}))
	c.Bind("getSpace0", "("+aFile+"I)J", binding.Func3(space))
	c.Bind("getNameMax0", "("+aString+")I", binding.Func2(longestName))
}

// driveDirectory returns the working directory of a drive, counted from 1, without its letter.
func driveDirectory(e *binding.Env, _ object.Handle, drive int32) (object.Object, error) {
	volume := string('A'+drive-1) + ":"
	dir, err := oscall.Call(e, func() (string, error) {
		if e.Host.Files.DriveType(volume+`\`) <= windows.DRIVE_NO_ROOT_DIR {
			return "", windows.ERROR_INVALID_DRIVE
		}
		return e.Host.Files.FullPath(volume + ".")
	})
	if err != nil {
		return object.Object{}, nil //nolint:nilerr // there is no such drive
	}
	return e.NewString(dir[len(volume):])
}

// canonicalize tidies an absolute path as text, and resolves the longest leading part of it that exists.
func canonicalize(e *binding.Env, _, name object.Handle) (object.Object, error) {
	text := name.Text()
	canonical, err := oscall.Call(e, func() (string, error) {
		if strings.ContainsAny(text, "*?") {
			return "", windows.ERROR_PATH_NOT_FOUND
		}
		whole, err := e.Host.Files.FullPath(text)
		if err != nil || e.Host.Files.IsDevice(text) {
			return whole, err
		}
		volume := filepath.VolumeName(whole)
		for end := len(whole); end > len(volume); end = strings.LastIndexByte(whole[:end], '\\') {
			if resolved, err := e.Host.Files.RealPath(whole[:end]); err == nil {
				return strings.TrimSuffix(resolved, whole[end:min(end+1, len(whole))]) + whole[end:], nil
			} else if errors.Is(err, windows.ERROR_INVALID_NAME) {
				return "", err
			}
		}
		if strings.HasSuffix(volume, ":") {
			volume = strings.ToUpper(volume)
		}
		return volume + whole[len(volume):], nil
	})
	if err != nil {
		return object.Object{}, oscall.IOException(err)
	}
	return e.NewString(canonical)
}

func fileKind(e *binding.Env, _, file object.Handle) (kind int32, _ error) {
	const exists, regular, directory, hidden = 1, 2, 4, 8
	if e.Host.Files.IsDevice(pathOf(file)) {
		return 0, nil
	}
	status := describe(e, file)
	switch {
	case status.IsDir():
		kind = exists | directory
	case status.Mode != 0:
		kind = exists | regular
	}
	if status.Attributes&windows.FILE_ATTRIBUTE_HIDDEN != 0 {
		kind |= hidden
	}
	return kind, nil
}

// writing is the one access that java.io.File can tell about here, or deny.
const writing = 2

func checkAccess(e *binding.Env, _, file object.Handle, access int32) (bool, error) {
	status := describe(e, file)
	return status.Mode != 0 && (access != writing || status.IsDir() || status.Attributes&readOnly == 0), nil
}

func setPermission(e *binding.Env, _, file object.Handle, access int32, enable, _ bool) (bool, error) {
	if access != writing {
		return enable, nil
	}
	return try(e, file, func(path string) error {
		status, err := e.Host.Files.Stat(host.WorkingDir, path, true)
		if err != nil || status.IsDir() {
			return cmp.Or[error](err, windows.ERROR_DIRECTORY_NOT_SUPPORTED)
		}
		if path, err = e.Host.Files.RealPath(path); err != nil {
			return err
		}
		if enable {
			return e.Host.Files.SetAttributes(path, status.Attributes&^readOnly)
		}
		return e.Host.Files.SetAttributes(path, status.Attributes|readOnly)
	})
}

func createFile(e *binding.Env, _, name object.Handle) (bool, error) {
	path := name.Text()
	isNew, err := oscall.Call(e, func() (bool, error) {
		if e.Host.Files.IsDevice(path) {
			return false, nil
		}
		fd, err := e.Host.Files.Create(path, files.Opening{Access: windows.GENERIC_WRITE, Share: windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE,
			Disposition: windows.CREATE_NEW, Flags: windows.FILE_FLAG_OPEN_REPARSE_POINT})
		if err == nil {
			return true, e.Host.Descriptors.Close(fd)
		}
		if _, absent := e.Host.Files.Stat(host.WorkingDir, path, false); absent == nil { // for a folder, the error is another
			return false, nil
		}
		return false, err
	})
	return isNew, oscall.IOException(err)
}

func remove(e *binding.Env, _, file object.Handle, evenReadOnly bool) (bool, error) {
	return try(e, file, func(path string) error {
		status, err := e.Host.Files.Stat(host.WorkingDir, path, false)
		if err != nil {
			return err
		}
		if status.IsDir() || !evenReadOnly || status.Attributes&readOnly == 0 {
			return e.Host.Files.Remove(path, status.IsDir())
		}
		if err := cmp.Or(e.Host.Files.SetAttributes(path, status.Attributes&^readOnly), e.Host.Files.Remove(path, false)); err != nil {
			return errors.Join(err, e.Host.Files.SetAttributes(path, status.Attributes))
		}
		return nil
	})
}

func list(e *binding.Env, _, file object.Handle) (object.Object, error) {
	if !describe(e, file).IsDir() {
		return object.Object{}, nil
	}
	var names []string
	ok, err := try(e, file, func(path string) error {
		dir, err := e.Host.Files.FullPath(path)
		if err != nil {
			return err
		}
		search, found, err := e.Host.Files.FindFirst(strings.TrimSuffix(dir, `\`) + `\*`)
		if errors.Is(err, windows.ERROR_FILE_NOT_FOUND) { // an empty root has not even "."
			return nil
		} else if err != nil {
			return err
		}
		for ; found != nil && err == nil; found, err = e.Host.Files.FindNext(search) {
			if name := found.Name(); name != "." && name != ".." {
				names = append(names, name)
			}
		}
		return errors.Join(err, e.Host.Descriptors.Close(search))
	})
	if !ok {
		return object.Object{}, err
	}
	return e.NewStrings(names)
}

func space(e *binding.Env, _, file object.Handle, which int32) (int64, error) {
	var s files.Space
	_, err := try(e, file, func(path string) error {
		root, err := e.Host.Files.RootOf(path)
		if err == nil {
			s, err = e.Host.Files.Space(root)
		}
		return err
	})
	return int64([...]uint64{s.Total, s.Free, s.Usable}[which]), err
}

func longestName(e *binding.Env, _, root object.Handle) (int32, error) {
	const usual = 255
	path := cmp.Or(root.Text(), `\`)
	volume, err := oscall.Call(e, func() (files.Volume, error) { return e.Host.Files.Volume(path) })
	if err != nil {
		return usual, nil //nolint:nilerr // the file's creation will tell what is wrong
	}
	return int32(volume.LongestName), nil
}
