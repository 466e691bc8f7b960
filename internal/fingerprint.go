// Package internal identifies this build of Bromo.
package internal

import (
	"embed"
	"hash/crc32"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync"
)

// A snapshot must fit the layouts and the generated code of whatever opens it, which may be another program: one that
// bromoctl wrote is for bromo. Only the source tells that, since a build need not have a version.
//
//go:embed */*.go */*/*.go */*.s
var source embed.FS

// Fingerprint is a checksum of the VM's source and of Go's version.
var Fingerprint = sync.OnceValue(func() uint32 {
	sum, buffer := crc32.NewIEEE(), make([]byte, 8<<10)
	_, _ = io.WriteString(sum, runtime.Version()) // neither a hash nor an embed.FS can fail
	_ = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			file, _ := source.Open(name)
			_, _ = io.CopyBuffer(sum, file, buffer)
		}
		return nil
	})
	return sum.Sum32()
})
