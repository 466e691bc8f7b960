// Command bromoctl holds Bromo's tools.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/tools/launcher"
)

func main() {
	if self, err := bundle.Executable(); err == nil { // what pack writes is this program, followed by a bundle
		switch b, err := bundle.Open(self); {
		case err == nil:
			os.Exit(launcher.Status(launcher.RunBundle(b, os.Args[1:])))
		case !errors.Is(err, bundle.ErrNotBundle):
			os.Exit(launcher.Status(fmt.Errorf("%s: %w", self, err)))
		}
	}
	if newRoot().Execute() != nil {
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "bromoctl", Short: "Tools for the Bromo Java virtual machine", SilenceUsage: true}
	root.AddCommand(newAsm(), newBind(), newClass(), newFrames(), newHome(), newNatives(), newSnapshot(), newCheck(), newPack(),
		newClassPath(), newRun(), newGet(), newJDK())
	return root
}
