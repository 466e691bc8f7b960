//go:build !windows

package loading

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/ffi"
)

// The JDK's default look-up of symbols is an empty library that needs the system's own, of which this one needs the rest.
const systemLibrary = "libm.so.6"

func (l libraries) symbol(e *binding.Env, library ffi.Library, name string) (int64, error) {
	return int64(l.bridge.Symbol(e, library, name)), nil
}
