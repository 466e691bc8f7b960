// Command bromo runs Java programs. It takes the command line of java: see docs/launcher.md.
package main

import (
	"os"

	"github.com/bromovm/bromo/internal/tools/launcher"
)

func main() { os.Exit(launcher.Main(os.Args)) }
