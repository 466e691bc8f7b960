package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/tools/launcher"
)

func newHome() *cobra.Command {
	var jdk string
	command := &cobra.Command{
		Use:   "home folder",
		Short: "Make a JAVA_HOME whose java, javac and other tools are Bromo",
		Long: "Make a JAVA_HOME whose java, javac and other tools are Bromo, and print its path.\n" +
			"It holds only links, to the JDK and to the bromo command beside bromoctl or on PATH.",
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			home, err := makeHome(args[0], jdk)
			if err == nil {
				_, err = fmt.Fprintln(c.OutOrStdout(), home)
			}
			return err
		},
	}
	command.Flags().StringVar(&jdk, "jdk", "", "the JDK whose class library to use (default: the one that bromo finds)")
	return command
}

func makeHome(folder, jdk string) (home string, err error) {
	if jdk, err = javahome.Find(jdk); err != nil {
		return "", err
	}
	bromo, err := findLauncher()
	if err != nil {
		return "", err
	}
	if home, err = filepath.Abs(folder); err != nil {
		return "", err
	}
	if entries, err := os.ReadDir(home); len(entries) > 0 || err != nil && !os.IsNotExist(err) {
		return "", fmt.Errorf("%s exists, and is not an empty folder", folder)
	}
	if err := os.MkdirAll(filepath.Dir(home), 0o755); err != nil {
		return "", err
	}
	return home, launcher.MakeHome(home, jdk, bromo)
}

func findLauncher() (string, error) {
	self, _ := bundle.Executable() // else PATH decides
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), "bromo"), "bromo"} {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("there is no bromo command beside %s or on PATH", self)
}
