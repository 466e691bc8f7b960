package snapshot

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/cpu/features"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCodeForAnotherCPUIsRefused(t *testing.T) {
	file, err := private.MemoryFile()
	check(t, err)
	defer file.Close()
	a, err := arena.New(0)
	check(t, err)
	defer a.Close()
	check(t, Write(file, a.Base(), make([]arena.Extent, len(header{}.Extents)), new("state")))
	var state string
	f, err := Read(file, &state)
	check(t, err)

	page, foreign := make([]byte, headerSize), f.header
	foreign.Features = ^features.Set(0)
	_, err = binary.Encode(page, binary.LittleEndian, foreign)
	check(t, err)
	binary.LittleEndian.PutUint32(page[headerSize-crc32.Size:], crc32.ChecksumIEEE(page[:headerSize-crc32.Size]))
	_, err = file.WriteAt(page, 0)
	check(t, err)
	if _, err := Read(file, &state); err == nil || !strings.Contains(err.Error(), "this CPU lacks") {
		t.Errorf("got %v", err)
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	path, full := filepath.Join(t.TempDir(), "file"), errors.New("the disk is full")
	check(t, os.WriteFile(path, []byte("old"), 0o600))
	err := whole.Write(path, 0o600, func(file *os.File) error {
		_, err := file.WriteString("half of the new")
		return errors.Join(err, full)
	})
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, full) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("got %v, with %q among %v", err, content, entries)
	}
}
