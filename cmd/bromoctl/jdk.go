package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/tools/adoptium"
)

// target is the choice of a bundle's platform, and of its class library.
type target struct{ platform, jdk string }

func (t *target) addFlags(c *cobra.Command) {
	c.Flags().StringVar(&t.platform, "platform", "", "the system and CPU to run on, such as linux/arm64 (default the one that Go builds for)")
	c.Flags().StringVar(&t.jdk, "jdk", "", "a JDK for that platform (default one that is found or installed)")
}

// platforms are those on which a VM runs.
func platforms() []string {
	return []string{bundle.FirstPlatform, "linux/arm64", "darwin/arm64", "darwin/amd64", "windows/amd64"}
}

// goTarget is the platform that Go builds for, if a VM runs there.
func goTarget() string {
	if p := cmp.Or(os.Getenv("GOOS"), runtime.GOOS) + "/" + cmp.Or(os.Getenv("GOARCH"), runtime.GOARCH); slices.Contains(platforms(), p) {
		return p
	}
	return bundle.FirstPlatform
}

// choose checks the flags.
func (t *target) choose() (adoptium.Platform, error) {
	name := cmp.Or(t.platform, goTarget())
	if !slices.Contains(platforms(), name) {
		return adoptium.Platform{}, fmt.Errorf("no VM runs on %s: the platforms are %s", name, strings.Join(platforms(), ", "))
	}
	p := platformNamed(name)
	if t.jdk != "" {
		if _, err := javahome.CheckFor(t.jdk, p.OS, p.Arch); err != nil {
			return p, fmt.Errorf("--jdk %s %w", t.jdk, err)
		}
	}
	return p, nil
}

func platformNamed(name string) adoptium.Platform {
	p, _ := adoptium.ParsePlatform(name) // it is one of platforms
	return p
}

// interruptible lets Ctrl-C end a download in order, so that it leaves no half of a file.
func interruptible(c *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(c.Context(), os.Interrupt, syscall.SIGTERM)
}

// localJDKs lists the usable ones for a platform, the best first.
func localJDKs(p adoptium.Platform) []string {
	if p != adoptium.Host() {
		return javahome.NewestFirst(adoptium.Installed(p))
	}
	named, err := javahome.Find("")
	if err != nil {
		return javahome.All()
	}
	return append([]string{named}, slices.DeleteFunc(javahome.All(), func(home string) bool { return home == named })...)
}

// findJDK installs one if there is none, and says so. A JAVA_HOME that is unusable is an error, as it is to the VM.
func findJDK(c *cobra.Command, p adoptium.Platform) (string, error) {
	if p == adoptium.Host() && javahome.IsNamed("") {
		return javahome.Find("")
	}
	if homes := localJDKs(p); len(homes) > 0 {
		return homes[0], nil
	}
	return installNeeded(c, p, "")
}

func installNeeded(c *cobra.Command, p adoptium.Platform, release string) (string, error) {
	if offline, _ := c.Flags().GetBool("offline"); offline { // a command without the flag is not offline
		return "", fmt.Errorf("the JDK that is needed for %s is not there, and --offline forbids installing it", p)
	}
	c.PrintErrf("The JDK that is needed for %s is not there. Installing its class library in %s.\n", p, javahome.InstallDir())
	return install(c, adoptium.Request{Platform: p, Release: release, Feature: javahome.Version})
}

func install(c *cobra.Command, r adoptium.Request) (string, error) {
	var line status
	defer line.show("")
	ctx, stop := interruptible(c)
	defer stop()
	r.Progress = func(done, total int64) { line.bar("the JDK", done, total) }
	return adoptium.Install(ctx, r)
}

func newJDK() *cobra.Command {
	var platform string
	var request adoptium.Request
	installing := &cobra.Command{
		Use:   "install",
		Short: "Download and verify the class library of a Temurin JDK, and print its folder",
		Long:  "Download and verify the class library of a Temurin JDK, and print its folder. " + adoptium.MirrorVariable + " names a mirror of Adoptium's API.",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if request.Platform, err = adoptium.ParsePlatform(platform); err != nil {
				return err
			}
			if !slices.Contains(javahome.Versions, request.Feature) {
				return fmt.Errorf("Bromo runs the JDKs %v, not %d", javahome.Versions, request.Feature) //nolint:staticcheck // a name
			}
			home, err := install(c, request)
			if err == nil {
				_, err = fmt.Fprintln(c.OutOrStdout(), home)
			}
			return err
		},
	}
	flags := installing.Flags()
	flags.StringVar(&platform, "platform", adoptium.Host().String(), "the system and CPU, as Go names them")
	flags.IntVar(&request.Feature, "version", javahome.Version, "the version of Java")
	flags.StringVar(&request.Release, "release", "", "one release, such as jdk-25.0.1+8 (default the latest)")
	c := &cobra.Command{Use: "jdk", Short: "Get a JDK's class library"}
	c.AddCommand(installing)
	return c
}
