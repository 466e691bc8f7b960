// Command bromoctl holds Bromo's tools.
package main

import (
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if newRoot().Execute() != nil {
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "bromoctl", Short: "Tools for the Bromo Java virtual machine", SilenceUsage: true}
	root.AddCommand(newBind(), newNatives(), newSnapshot())
	return root
}
