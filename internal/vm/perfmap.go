package vm

// Linux perf names generated code by a text file with a line "start size name" for each piece, in hexadecimal.

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/jit"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

// writePerfMap lists the code that there is, and then each method as it is compiled, so that the map is whole however
// the process ends.
func (vm *VM) writePerfMap() error {
	// The folder is shared, so what is there already may be anyone's, or a link. Only its owner can remove it.
	path := vm.withPID("/tmp/perf-%p.map")
	_ = vm.Host.Output().Remove(path) // if it stays, the next call says so
	file, err := vm.Host.Output().CreatePrivate(path)
	if err == nil {
		vm.AtFinish(file.Close)
		err = vm.arena.MakeCodeAnonymous()
	}
	if err != nil {
		return fmt.Errorf("cannot write the map for perf: %w", err)
	}
	var lines bytes.Buffer
	for symbol, end := range vm.code.Stubs.Extents(vm.arena.Base()) {
		vm.nameCode(&lines, symbol.At, end, "["+symbol.Name+"]")
	}
	if broker := vm.code.Broker; broker != nil {
		for _, blob := range broker.Blobs() {
			vm.nameBlob(&lines, blob)
		}
		vm.Events().Compiled.Add(func(blob *compiled.Blob) { vm.nameBlob(file, blob) })
	}
	_, err = lines.WriteTo(file)
	return err
}

func (vm *VM) nameBlob(w io.Writer, blob *compiled.Blob) {
	vm.nameCode(w, blob.Start, blob.Start+arena.Code(blob.Size), mutf8.ToUTF8(jit.BlobName(blob)))
}

func (vm *VM) nameCode(w io.Writer, start, end arena.Code, name string) {
	name = strings.Join(strings.FieldsFunc(name, unicode.IsControl), " ")
	_, _ = fmt.Fprintf(w, "%x %x %s\n", start.Address(vm.arena.Base()), uint32(end-start), name) // a map must not stop the program
}
