package loading

import (
	"encoding/binary"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/ffi"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// The C library has printf and its kin only in its headers, so the JDK's default look-up takes them from a table in a
// library of its own. Bromo fills the table from the system's older C library.
const systemLibrary, table = "msvcrt.dll", "funcs"

func (l libraries) symbol(e *binding.Env, library ffi.Library, name string) (int64, error) {
	if address := l.bridge.Symbol(e, library, name); address != 0 || name != table || l.bridge.Symbol(e, library, "printf") == 0 {
		return int64(address), nil
	}
	const symbols = "jdk/internal/foreign/SystemLookup$WindowsFallbackSymbols"
	all, err := e.CallStatic(symbols, "values", "()[L"+symbols+";")
	if err != nil {
		return 0, err
	}
	var entries []byte
	for i := range int(all.Handle.Get().Length()) {
		function, err := e.Call(e.Handle(all.Handle.Get().Element(i)), "name", "()Ljava/lang/String;")
		if err != nil {
			return 0, err
		}
		var address uintptr
		if name := function.Handle.Text(); !strings.HasPrefix(strings.TrimLeft(name, "_v"), "f") { // it would not know the other library's FILE
			address = l.bridge.Symbol(e, library, name)
		}
		entries = binary.NativeEndian.AppendUint64(entries, uint64(address))
	}
	at := e.Host.Memory.Allocate(int64(len(entries)))
	if at == 0 {
		return 0, throw.Bare(throw.OutOfMemory)
	}
	copy(e.Host.Memory.Bytes(at, len(entries)), entries)
	return int64(at), nil
}
