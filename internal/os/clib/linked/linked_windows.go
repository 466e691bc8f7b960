package linked

import (
	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/clib"
)

// runtimeOfPlatform links nothing: every Go program for Windows can call C.
func runtimeOfPlatform() *clib.Runtime {
	return &clib.Runtime{Symbol: func(name string) uintptr {
		for _, library := range []string{"kernel32.dll", "ucrtbase.dll"} {
			if function := windows.NewLazySystemDLL(library).NewProc(name); function.Find() == nil {
				return function.Addr()
			}
		}
		return 0
	}}
}
