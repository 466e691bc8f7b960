//go:build linux || darwin || windows

// Package javaio implements the natives of java.io's files, streams and console.
//
// Reaches: Descriptors, Files, Memory.
package javaio

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	registerDescriptors(r)
	registerStreams(r)
	registerFileSystem(r)
	registerConsole(r)
}

func pathOf(file object.Handle) string {
	return file.Get().Field(known.FilePath).Text()
}

// try reports whether an operation on a java.io.File succeeded.
func try(e *binding.Env, file object.Handle, f func(path string) error) (bool, error) {
	path := pathOf(file)
	return oscall.Succeeded(oscall.Do(e, func() error { return f(path) }))
}

// describe gives the zero value for a file that cannot be reached.
func describe(e *binding.Env, file object.Handle) (stat files.Status) {
	path := pathOf(file)
	e.Blocking(func() { stat, _ = e.Host.Files.Stat(host.WorkingDir, path, true) })
	return stat
}

func lastModified(e *binding.Env, _, file object.Handle) (int64, error) {
	if stat := describe(e, file); stat.Mode != 0 {
		return stat.Modified.UnixMilli(), nil
	}
	return 0, nil
}

func fileLength(e *binding.Env, _, file object.Handle) (int64, error) {
	return describe(e, file).Size, nil
}
