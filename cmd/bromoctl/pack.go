package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/tools/pack"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

func newPack() *cobra.Command {
	var executable, bundle string
	var request pack.Request
	c := &cobra.Command{
		Use:   "pack [-o executable] [--bundle file] -- java-arguments...",
		Short: "Pack an application with the modules of the JDK that it needs",
		Example: "  bromoctl pack -o app -- -Xmx1g -jar app.jar\n" +
			"  bromoctl pack --bundle saxon.bundle -- -cp Saxon-HE.jar",
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) (err error) {
			if executable == "" && bundle == "" {
				return errors.New("name what to write, with -o or --bundle")
			}
			// The options of this machine's environment do not belong to the application.
			if request.Java, err = cmdline.Parse(args, func(string) string { return "" }, io.Discard); err != nil {
				return err
			}
			request.Progress = progress()
			defer request.Progress("")
			p, err := pack.Gather(request)
			if err == nil && executable != "" {
				request.Progress("writing " + executable)
				err = p.WriteExecutable(executable)
			}
			if err == nil && bundle != "" {
				request.Progress("writing " + bundle)
				err = p.WriteBundle(bundle)
			}
			if request.Progress(""); err == nil {
				_, err = fmt.Fprintf(c.OutOrStdout(), "Jars: %d. Modules: %s.\n", len(p.ClassPath), strings.Join(p.Modules, ", "))
			}
			return err
		},
	}
	flags := c.Flags()
	flags.StringVarP(&executable, "output", "o", "", "the static executable to write")
	flags.StringVar(&bundle, "bundle", "", "the bundle to write, for go:embed and bromo.OpenBundle")
	flags.StringSliceVar(&request.AddModules, "add-modules", nil, "modules that no class names, such as providers of services")
	flags.StringSliceVar(&request.OmitModules, "omit-modules", nil, "modules to leave out, such as jdk.localedata")
	flags.StringArrayVar(&request.Fonts, "font", nil, "a font, or a folder of fonts, to carry for drawing text")
	return c
}

// progress shows the current step on one line of a terminal. An empty step clears it.
func progress() func(step string) {
	if info, err := os.Stderr.Stat(); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return func(string) {}
	}
	return func(step string) { fmt.Fprint(os.Stderr, "\r\x1b[K", step) }
}
