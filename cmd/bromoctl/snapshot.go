package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/tools/adoptium"
	"github.com/bromovm/bromo/internal/tools/launcher"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

func newSnapshot() *cobra.Command {
	var output string
	var runs uint
	var libraries repositories
	c := &cobra.Command{
		Use:   "snapshot -o file [coordinate...] -- java-arguments...",
		Short: "Run a program to warm it up, and save the VM for bromo -XX:Snapshot",
		Example: "  bromoctl snapshot -o app.snapshot --runs 10 -- -jar app.jar sample.xml\n" +
			"  bromo -XX:Snapshot=app.snapshot -jar app.jar input.xml",
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			if output == "" {
				return errors.New("name the file to write with -o")
			}
			if _, err := findJDK(c, adoptium.Host()); err != nil {
				return err
			}
			args, err := libraries.commandLine(c, args)
			if err != nil {
				return err
			}
			options, err := cmdline.Parse(args, withoutOptions(c.ErrOrStderr()), c.ErrOrStderr())
			if err != nil {
				return err
			}
			return launcher.Record(options, int(runs), output)
		},
	}
	c.Flags().StringVarP(&output, "output", "o", "", "the file to write")
	c.Flags().UintVar(&runs, "runs", 1, "how often to call main; its static fields last from run to run")
	libraries.addFlags(c)
	return c
}

// withoutOptions is os.Getenv, less the variables that hold options for every Java program of this machine. They often
// hold its passwords, and a real run reads its own.
func withoutOptions(notes io.Writer) func(string) string {
	return func(name string) string {
		value := os.Getenv(name)
		if value == "" || !strings.HasSuffix(name, "_OPTIONS") {
			return value
		}
		fmt.Fprintf(notes, "%s is left out of the snapshot. Give the options that the warm-up needs after --.\n", name)
		return ""
	}
}
