package main

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/tools/bind"
)

func newBind() *cobra.Command {
	var options bind.Options
	var output string
	command := &cobra.Command{
		Use:     "bind jar...",
		Short:   "Generate a typed Go package from the public classes of jars",
		Example: "  //go:generate go tool bromoctl bind --class net.sf.saxon.s9api.* -o saxon.go Saxon-HE.jar",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, jars []string) error {
			path, err := filepath.Abs(cmp.Or(output, "standard output"))
			if err != nil {
				return err
			}
			options.Jars, options.Package = jars, cmp.Or(options.Package, os.Getenv("GOPACKAGE"), filepath.Base(filepath.Dir(path)))
			source, err := bind.Generate(options)
			if err != nil {
				return err
			}
			if output == "" {
				_, err = command.OutOrStdout().Write(source)
				return err
			}
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			return os.WriteFile(path, source, 0o666)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", "the Go file to write (default standard output)")
	flags.StringVarP(&options.Package, "package", "p", "", "the package's name (default go generate's, or else the folder's)")
	flags.StringArrayVarP(&options.Classes, "class", "c", nil, "bind only the classes that match, where * is any text; may be repeated")
	return command
}
