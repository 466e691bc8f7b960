// Command bromoctl holds Bromo's tools.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/tools/launcher"
)

func main() {
	if status, isPacked := launcher.RunIfPacked(os.Args[1:], nil); isPacked {
		os.Exit(status)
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
