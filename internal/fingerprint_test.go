package internal

import (
	"embed"
	"testing"
)

var (
	//go:embed vm/vm.go
	one embed.FS
	//go:embed vm/boot.go
	another embed.FS
	//go:embed vm/vm.go vm/snapshot_test.go
	oneWithATest embed.FS
)

// Names are not summed, so this fails if a version of Go stops hashing what the files hold.
func TestChecksumFollowsTheContent(t *testing.T) {
	if checksum(one) == checksum(another) {
		t.Error("different files have the same checksum")
	}
	if checksum(one) != checksum(oneWithATest) {
		t.Error("a test changed the checksum")
	}
}
