package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/jdk/natives"
	"github.com/bromovm/bromo/internal/jdk/natives/census"
)

func newNatives() *cobra.Command {
	var home string
	command := &cobra.Command{
		Use:   "natives [module]",
		Short: "Show which of the JDK's native methods Bromo implements",
		Long: "Counts the native methods of each module of the JDK, or lists those of one module.\n" +
			"Calling one that is not bound throws an UnsatisfiedLinkError.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			module, report := "", countNatives
			if len(args) > 0 {
				module, report = args[0], listNatives
			}
			methods, err := nativesOf(home, module)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			report(table, methods, maps.Collect(natives.All().All()))
			return table.Flush()
		},
	}
	command.Flags().StringVar(&home, "jdk", "", "the JDK's folder (default: JAVA_HOME, else the usual install folders)")
	return command
}

func nativesOf(home, module string) ([]census.Method, error) {
	image, err := openImage(home)
	if err != nil {
		return nil, err
	}
	return census.Take(image, module)
}

func openImage(home string) (*jimage.Image, error) {
	home, err := javahome.Find(home)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(home, "lib", "modules")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	image, err := jimage.Open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return image, nil
}

type bindings = map[binding.Name]binding.Function

func countNatives(w io.Writer, methods []census.Method, bound bindings) {
	declared, implemented := map[string]int{}, map[string]int{}
	for _, m := range methods {
		declared[m.Module]++
		if _, ok := bound[m.Name]; ok {
			implemented[m.Module]++
		}
	}
	fmt.Fprintln(w, "MODULE\tBOUND\tNATIVES")
	for _, module := range slices.Sorted(maps.Keys(declared)) {
		fmt.Fprintf(w, "%s\t%d\t%d\n", module, implemented[module], declared[module])
	}
}

func listNatives(w io.Writer, methods []census.Method, bound bindings) {
	fmt.Fprintln(w, "STATE\tMETHOD")
	for _, m := range methods {
		_, ok := bound[m.Name]
		switch reason := natives.WhyUnbound(m.Name); {
		case ok:
			fmt.Fprintf(w, "bound\t%s\n", m.Name)
		case reason != "":
			fmt.Fprintf(w, "unbound\t%s: %s\n", m.Name, reason)
		default:
			fmt.Fprintf(w, "unbound\t%s\n", m.Name)
		}
	}
}
