// Package internal identifies this build of Bromo.
package internal

import (
	"embed"
	"hash/crc32"
	"reflect"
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
var Fingerprint = sync.OnceValue(func() uint32 { return checksum(source) })

// checksum uses the hash that Go's compiler stores with each file, because to read the files would take a tenth of the
// time of hello world. Tests do not count.
func checksum(embedded embed.FS) uint32 {
	sum := crc32.ChecksumIEEE([]byte(runtime.Version()))
	for _, file := range reflect.ValueOf(embedded).FieldByName("files").Elem().Seq2() {
		if !strings.HasSuffix(file.FieldByName("name").String(), "_test.go") {
			sum = crc32.Update(sum, crc32.IEEETable, file.FieldByName("hash").Bytes())
		}
	}
	return sum
}
