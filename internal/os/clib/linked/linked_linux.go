//go:build amd64 || arm64

package linked

import (
	"github.com/ebitengine/purego" // without cgo, it stands in for runtime/cgo

	"github.com/bromovm/bromo/internal/os/clib"
)

func crossCallAddress() uintptr

func threadHooks() (bind, isBinding *uintptr)

func runtimeOfPlatform() *clib.Runtime {
	bind, isBinding := threadHooks()
	return &clib.Runtime{CrossCall: crossCallAddress(), Bind: bind, IsBinding: isBinding, Symbol: func(name string) uintptr {
		address, _ := purego.Dlsym(purego.RTLD_DEFAULT, name) // zero says it all
		return address
	}}
}
