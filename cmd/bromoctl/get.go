package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/tools/get"
	"github.com/bromovm/bromo/maven"
)

func newGet() *cobra.Command {
	var libraries repositories
	var r get.Request
	var to target
	c := &cobra.Command{
		Use:     "get -o folder group:artifact:version[:classifier]...",
		Short:   "Make a Go package of Java libraries, with typed bindings and all that they need to run",
		Example: "  go tool bromoctl get -o internal/pdfbox --class org.apache.pdfbox.Loader org.apache.pdfbox:pdfbox:3.0.5",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, coordinates []string) error {
			if r.Dir == "" {
				return errors.New("name the package's folder with -o")
			}
			dir, err := filepath.Abs(r.Dir)
			if err != nil {
				return err
			}
			r.Libraries, r.Package, r.Pack.Progress = coordinates, cmp.Or(r.Package, packageName(dir)), libraries.status.show
			r.Arguments = repeat(r)
			r.Open = func(javaVersion string) (*maven.Resolver, error) { return libraries.open(c, javaVersion) }
			if _, err := to.choose(); err != nil {
				return err
			}
			if r.Target, r.Pack.Platform = goTarget(), to.platform; to.jdk != "" {
				r.Pack.Platform = cmp.Or(to.platform, r.Target) // for which it was checked
			}
			r.JDKs = func(platform string) []string {
				if to.jdk != "" {
					return []string{to.jdk}
				}
				return localJDKs(platformNamed(platform))
			}
			r.Install = func(platform, release string) (string, error) {
				return installNeeded(c, platformNamed(platform), release)
			}
			ctx, stop := interruptible(c)
			defer stop()
			s, err := get.Run(ctx, r)
			libraries.status.show("")
			if err == nil {
				printSummary(c, r, s)
			}
			return err
		},
	}
	flags := c.Flags()
	flags.StringVarP(&r.Dir, "output", "o", "", "the package's folder")
	flags.StringVarP(&r.Package, "package", "p", "", "the package's name (default the folder's)")
	flags.StringArrayVarP(&r.Classes, "class", "c", nil, classUsage)
	flags.BoolVar(&r.Only, "only", false, onlyUsage)
	flags.BoolVar(&r.Update, "update", false, "resolve the libraries and choose the JDK anew, whatever "+get.LockName+" says")
	addModuleFlags(c, &r.Pack)
	to.addFlags(c)
	libraries.addFlags(c)
	return c
}

// repeat spells a request for go generate, less what is about this machine.
func repeat(r get.Request) []string {
	words := []string{"get", "-o", ".", "-p", r.Package}
	for _, class := range r.Classes {
		words = append(words, "--class", class)
	}
	if r.Only {
		words = append(words, "--only")
	}
	for _, font := range r.Pack.Fonts {
		words = append(words, "--font", relativeTo(r.Dir, font))
	}
	for i, values := range [][]string{r.Pack.AddModules, r.Pack.OmitModules, r.Pack.Locales} {
		if len(values) > 0 {
			words = append(words, []string{"--add-modules", "--omit-modules", "--locales"}[i], strings.Join(values, ","))
		}
	}
	return append(words, r.Libraries...)
}

// relativeTo gives a path as it is reached from a folder. One that is absolute stays so.
func relativeTo(dir, path string) string {
	from, _ := filepath.Abs(dir) // it has worked before
	to, _ := filepath.Abs(path)
	relative, err := filepath.Rel(from, to)
	if err != nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.ToSlash(relative)
}

func printSummary(c *cobra.Command, r get.Request, s *get.Summary) {
	out := c.OutOrStdout()
	fmt.Fprintf(out, "Package %s binds %d classes. Its bundle for %s has %d jars and %d modules, in %.1f MB.\n",
		r.Package, s.Classes, s.Platform, s.Jars, len(s.Modules), float64(s.BundleSize)/1e6)
	fmt.Fprintf(out, "Licences, with how many parts each covers (%s has the parts):\n", filepath.Join(r.Dir, get.LicensesName))
	for _, name := range slices.Sorted(maps.Keys(s.Licenses)) {
		fmt.Fprintf(out, "%4d  %s\n", len(s.Licenses[name]), name)
	}
}
