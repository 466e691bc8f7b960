package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/tools/adoptium"
	"github.com/bromovm/bromo/internal/tools/launcher"
	"github.com/bromovm/bromo/internal/tools/pack"
	"github.com/bromovm/bromo/maven"
)

// repositories is the part of a command that takes Maven coordinates.
type repositories struct {
	options maven.Options
	status  status
}

func (r *repositories) addFlags(c *cobra.Command) {
	c.Flags().StringVar(&r.options.Settings, "settings", "", "Maven's settings (default ~/.m2/settings.xml)")
	c.Flags().BoolVar(&r.options.Offline, "offline", false, "use only Maven's local repository")
}

// open takes the version of Java that the libraries are to run on. Without one, that is the JDK that Bromo would use.
func (r *repositories) open(c *cobra.Command, javaVersion string) (*maven.Resolver, error) {
	o := r.options
	o.JavaVersion = javaVersion
	if home, err := javahome.Find(""); javaVersion == "" && err == nil {
		release, _ := javahome.Release(home) // it has just been read
		o.JavaVersion = release["JAVA_VERSION"]
	}
	o.Progress = func(p maven.Progress) {
		r.status.bar(fmt.Sprintf("%d of %d files", p.FilesDone, p.Files), p.BytesDone, p.Bytes)
	}
	o.Warn = func(message string) {
		r.status.show("")
		c.PrintErrln("Warning:", message)
	}
	return maven.Open(o)
}

func (r *repositories) resolve(c *cobra.Command, coordinates []string) (*maven.Resolver, []maven.Artifact, error) {
	defer r.status.show("")
	resolver, err := r.open(c, "")
	if err != nil {
		return nil, nil, err
	}
	ctx, stop := interruptible(c)
	defer stop()
	artifacts, err := resolver.Resolve(ctx, coordinates...)
	if err == nil && len(artifacts) == 0 {
		err = fmt.Errorf("%s holds no jar, and depends on none", strings.Join(coordinates, " "))
	}
	return resolver, artifacts, err
}

func joinPaths(paths []string) string { return strings.Join(paths, string(filepath.ListSeparator)) }

// isCoordinate tells one from the path of a jar.
func isCoordinate(arg string) bool {
	_, err := os.Stat(arg)
	return err != nil && strings.Count(arg, ":") >= 2 && !strings.ContainsAny(arg, `/\`)
}

// commandLine returns the java command line after "--", with the libraries before that at the end of its class path. If it
// is empty, the program is the one that the first library's manifest names, if any.
func (r *repositories) commandLine(c *cobra.Command, args []string) ([]string, error) {
	count := 0
	for count < len(args) && count != c.ArgsLenAtDash() && isCoordinate(args[count]) {
		count++
	}
	coordinates, words := args[:count], slices.Clone(args[count:])
	if count == 0 {
		return words, nil
	}
	if slices.Contains(words, "-jar") {
		return nil, errors.New("-jar would drop the libraries: give the jar with -cp, and name its main class")
	}
	_, artifacts, err := r.resolve(c, coordinates)
	if err != nil {
		return nil, err
	}
	jars := maven.ClassPath(artifacts)
	if i := slices.IndexFunc(words, func(w string) bool { return w == "-cp" || w == "-classpath" || w == "--class-path" }); i >= 0 && i+1 < len(words) {
		words[i+1] = joinPaths(append([]string{words[i+1]}, jars...))
		return words, nil
	}
	if !slices.ContainsFunc(words, func(w string) bool { return !strings.HasPrefix(w, "-") }) {
		main, err := pack.MainClass(jars[0])
		if err != nil {
			return nil, err
		}
		words = append(words, strings.Fields(main)...)
	}
	return append([]string{"-cp", joinPaths(jars)}, words...), nil
}

func newClassPath() *cobra.Command {
	var libraries repositories
	c := &cobra.Command{
		Use:     "classpath group:artifact:version[:classifier]...",
		Short:   "Download libraries from Maven repositories, and print their class path",
		Example: "  bromo -cp \"$(bromoctl classpath org.apache.pdfbox:pdfbox:3.0.5):.\" Main",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, coordinates []string) error {
			_, artifacts, err := libraries.resolve(c, coordinates)
			if err == nil {
				_, err = fmt.Fprintln(c.OutOrStdout(), joinPaths(maven.ClassPath(artifacts)))
			}
			return err
		},
	}
	libraries.addFlags(c)
	return c
}

func newRun() *cobra.Command {
	var libraries repositories
	var main string
	c := &cobra.Command{
		Use:     "run group:artifact:version[:classifier]... [-- arguments...]",
		Short:   "Run a Java tool from a Maven repository",
		Example: "  bromoctl run net.sf.saxon:Saxon-HE:12.5 -- -s:in.xml -xsl:style.xsl",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			coordinates, arguments, _ := splitAtDash(c, args, len(args)) // there cannot be too many
			if len(coordinates) == 0 {
				return errors.New("name the tool before --")
			}
			if _, err := findJDK(c, adoptium.Host()); err != nil {
				return err
			}
			_, artifacts, err := libraries.resolve(c, coordinates)
			if err == nil && main == "" {
				main, err = pack.MainClass(artifacts[0].Path)
			}
			if err != nil {
				return err
			}
			if main == "" {
				return fmt.Errorf("the manifest of %s names no Main-Class: name one with --main", artifacts[0].Coordinate)
			}
			becomeLauncher(maven.ClassPath(artifacts), main, arguments)
			os.Exit(launcher.RunClassPath(maven.ClassPath(artifacts), main, arguments))
			return nil
		},
	}
	c.Flags().StringVar(&main, "main", "", "the class to run (default the one that the first jar's manifest names)")
	libraries.addFlags(c)
	return c
}

// becomeLauncher replaces this program, which is static and so loads no native code, by the bromo command beside it.
// It returns if there is none.
func becomeLauncher(jars []string, main string, args []string) {
	if self, err := bundle.Executable(); err == nil {
		bromo := filepath.Join(filepath.Dir(self), "bromo")
		_ = syscall.Exec(bromo, slices.Concat([]string{bromo, "-cp", joinPaths(jars), main}, args), os.Environ())
	}
}
