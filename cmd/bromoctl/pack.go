package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/tools/pack"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

func newPack() *cobra.Command {
	var executable, bundle string
	var native bool
	var libraries repositories
	var request pack.Request
	var to target
	c := &cobra.Command{
		Use:   "pack [-o executable] [--bundle file] [coordinate...] -- java-arguments...",
		Short: "Pack an application with the modules of the JDK that it needs",
		Example: "  bromoctl pack -o app -- -Xmx1g -jar app.jar\n" +
			"  bromoctl pack --bundle saxon.bundle net.sf.saxon:Saxon-HE:12.5",
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) (err error) {
			if executable == "" && bundle == "" {
				return errors.New("name what to write, with -o or --bundle")
			}
			if native && executable == "" {
				return errors.New("--native is for an executable; a program that opens a bundle sets Config.Native")
			}
			if request.Native = native; native && request.Launcher == "" {
				if request.Launcher, err = findLauncher(); err != nil {
					return err
				}
			}
			platform, err := to.choose()
			if request.Platform, request.JavaHome = platform.String(), to.jdk; err == nil && to.jdk == "" {
				request.JavaHome, err = findJDK(c, platform)
			}
			if err != nil {
				return err
			}
			if args, err = libraries.commandLine(c, args); err != nil {
				return err
			}
			// The options of this machine's environment do not belong to the application.
			if request.Java, err = cmdline.Parse(args, func(string) string { return "" }, io.Discard); err != nil {
				return err
			}
			request.Progress = libraries.status.show
			p, err := writePack(request, executable, bundle)
			if err == nil {
				printPack(c.OutOrStdout(), p)
			}
			if err == nil && !native && len(p.WithNativeCode) > 0 {
				fmt.Fprintf(c.OutOrStdout(), "Native libraries are in %s. To load them, pack an executable with --native, or open the bundle with Config.Native.\n",
					strings.Join(p.WithNativeCode, ", "))
			}
			return err
		},
	}
	flags := c.Flags()
	flags.StringVarP(&executable, "output", "o", "", "the executable to write")
	flags.BoolVar(&native, "native", false, "let the executable load native code; it is then not static, and needs glibc")
	flags.StringVar(&bundle, "bundle", "", "the bundle to write, for go:embed and bromo.OpenBundle")
	flags.StringArrayVar(&request.Include, "include", nil, "a folder that a manifest names, to pack too; may be repeated")
	flags.StringVar(&request.Launcher, "launcher", "", "the bromo command that the executable is a copy of; one for another CPU needs this")
	addModuleFlags(c, &request)
	to.addFlags(c)
	libraries.addFlags(c)
	return c
}

func addModuleFlags(c *cobra.Command, r *pack.Request) {
	c.Flags().StringSliceVar(&r.AddModules, "add-modules", nil, "modules that no class names, such as providers of services")
	c.Flags().StringSliceVar(&r.OmitModules, "omit-modules", nil, "modules to leave out, such as jdk.charsets")
	c.Flags().StringArrayVar(&r.Fonts, "font", nil, "a font, or a folder of fonts, to carry for drawing text")
	c.Flags().StringSliceVar(&r.Locales, "locales", nil, "keep the data of these languages alone, such as de,fr; English always stays")
}

func writePack(r pack.Request, executable, bundle string) (*pack.Pack, error) {
	defer r.Progress("")
	p, err := pack.Gather(r)
	if err == nil && executable != "" {
		r.Progress("writing " + executable)
		err = p.WriteExecutable(executable)
	}
	if err == nil && bundle != "" {
		r.Progress("writing " + bundle)
		err = p.WriteBundle(bundle)
	}
	return p, err
}

func printPack(out io.Writer, p *pack.Pack) {
	for _, source := range p.Sources {
		fmt.Fprintln(out, "Packed", source)
	}
	for _, what := range p.LeftOut {
		fmt.Fprintln(out, "Left out", what)
	}
	fmt.Fprintf(out, "Jars: %d. Modules: %s.\n", len(p.ClassPath), strings.Join(p.Modules, ", "))
}
