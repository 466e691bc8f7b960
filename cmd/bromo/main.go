// Command bromo runs Java programs. It takes the command line of java: see docs/launcher.md.
//
// Built with the tag bromo_static, it needs no C library to start, and loads no native code.
package main

import (
	"os"

	"github.com/bromovm/bromo/internal/tools/launcher"
)

func main() {
	status, isPacked := launcher.RunIfPacked(os.Args[1:], cLibrary())
	if !isPacked {
		status = launcher.Main(os.Args, cLibrary())
	}
	os.Exit(status)
}
