package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/tools/bind"
	"github.com/bromovm/bromo/maven"
)

const classUsage = "bind the classes that match, where * is any text, and those that they reach; may be repeated"

const onlyUsage = "bind only the classes that match, not those that they reach"

func newBind() *cobra.Command {
	var libraries repositories
	var options bind.Options
	var output string
	command := &cobra.Command{
		Use:     "bind jar-or-coordinate...",
		Short:   "Generate a typed Go package from the public classes of jars",
		Example: "  //go:generate go tool bromoctl bind --class net.sf.saxon.s9api.* -o . net.sf.saxon:Saxon-HE:12.5",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			isOneFile, dir := output == "" || strings.HasSuffix(output, ".go"), output
			if isOneFile {
				dir = filepath.Dir(output)
			}
			dir, err := filepath.Abs(dir)
			if err != nil {
				return err
			}
			options.Package = cmp.Or(options.Package, os.Getenv("GOPACKAGE"), packageName(dir))
			if err := libraries.addJars(c, args, &options); err != nil {
				return err
			}
			p, err := bind.Generate(options)
			libraries.status.show("")
			switch {
			case err != nil:
				return err
			case output == "":
				_, err = c.OutOrStdout().Write(p.Source)
				return err
			case isOneFile:
				return cmp.Or(os.MkdirAll(dir, 0o777), whole.WriteFile(output, p.Source, 0o666))
			default:
				return p.Write(dir)
			}
		},
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", "the folder to write a file for each class in, or one Go file (default standard output)")
	flags.StringVarP(&options.Package, "package", "p", "", "the package's name (default go generate's, or else the folder's)")
	flags.StringArrayVarP(&options.Classes, "class", "c", nil, classUsage)
	flags.BoolVar(&options.Only, "only", false, onlyUsage)
	libraries.addFlags(command)
	return command
}

// packageName is a folder's name, as far as Go allows.
func packageName(dir string) string {
	return strings.Join(strings.FieldsFunc(filepath.Base(dir), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// addJars sorts the arguments into jars and coordinates, and resolves the latter.
func (r *repositories) addJars(c *cobra.Command, args []string, o *bind.Options) error {
	o.Jars = slices.DeleteFunc(slices.Clone(args), isCoordinate)
	coordinates := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isCoordinate(arg) })
	if len(coordinates) == 0 {
		return nil
	}
	resolver, artifacts, err := r.resolve(c, coordinates)
	for _, a := range artifacts {
		if len(a.Via) == 0 {
			o.Jars = append(o.Jars, a.Path)
		} else {
			o.Dependencies = append(o.Dependencies, a.Path)
		}
	}
	o.Sources = func(jar string) (string, error) {
		i := slices.IndexFunc(artifacts, func(a maven.Artifact) bool { return a.Path == jar })
		if i < 0 {
			return bind.SourcesBeside(jar)
		}
		sources := artifacts[i].Coordinate
		sources.Classifier = "sources"
		path, err := resolver.Fetch(c.Context(), sources, artifacts[i].Repositories...)
		if errors.Is(err, maven.ErrNotFound) {
			return "", nil
		}
		return path, err
	}
	return err
}
