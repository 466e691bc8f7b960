//go:build linux || darwin

package niofs

import (
	"bytes"
	"cmp"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The table of mounts, which the JDK reads through the C library. Here the handle is a table in off-heap
// memory, read whole when it is opened:
//
//	| length (8 bytes) | position (8 bytes) | text |

type mountTable struct{ length, position int64 }

const mountTableSize = int64(unsafe.Sizeof(mountTable{}))

func registerMounts(r *binding.Registry) {
	c := r.Class(dispatcher)
	c.Bind("rewind", "(J)V", binding.Proc1(func(e *binding.Env, table int64) error {
		mountTableAt(e, table).position = 0
		return nil
	}))
	c.Bind("getlinelen", "(J)I", binding.Func1(func(e *binding.Env, table int64) (int32, error) {
		return int32(cmp.Or(len(nextLine(e, table)), -1)), nil
	}))
}

func mountTableAt(e *binding.Env, table int64) *mountTable {
	return (*mountTable)(unsafe.Pointer(&oscall.Memory(e, table, int32(mountTableSize))[0]))
}

func closeMounts(e *binding.Env, table int64) error {
	e.Host.Memory.Free(host.Address(table))
	return nil
}

// openMounts makes a table from text in the format of fstab.
func openMounts(e *binding.Env, read func() ([]byte, error)) (int64, error) {
	text, err := oscall.Call(e, read)
	if err != nil {
		return 0, exception(e, err)
	}
	table := int64(e.Host.Memory.Allocate(mountTableSize + int64(len(text))))
	if table == 0 {
		return 0, exception(e, unix.ENOMEM)
	}
	*mountTableAt(e, table) = mountTable{length: int64(len(text))}
	copy(oscall.Memory(e, table+mountTableSize, int32(len(text))), text)
	return table, nil
}

// nextLine includes the line's end, so only the end of the table is empty.
func nextLine(e *binding.Env, table int64) string {
	t := mountTableAt(e, table)
	for line := range bytes.Lines(oscall.Memory(e, table+mountTableSize+t.position, int32(t.length-t.position))) {
		t.position += int64(len(line))
		return string(line)
	}
	return ""
}

func nextMount(e *binding.Env, table int64, entry object.Handle) (int32, error) {
	columns := [...]known.Field{known.UnixMountEntryName, known.UnixMountEntryDir, known.UnixMountEntryFstype, known.UnixMountEntryOpts}
	var words []string
	for len(words) < len(columns) || strings.HasPrefix(words[0], "#") {
		line := nextLine(e, table)
		if line == "" {
			return -1, nil
		}
		words = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' })
	}
	escapes := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for i, field := range columns {
		value, err := e.NewBytes([]byte(escapes.Replace(words[i])))
		if err != nil {
			return 0, err
		}
		entry.Get().SetField(field, value)
	}
	return 0, nil
}
