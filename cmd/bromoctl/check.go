package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm"
)

func newCheck() *cobra.Command {
	return &cobra.Command{
		Use:   "check file...",
		Short: "Check the whole content of snapshots, bundles and packed executables",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, paths []string) (failures error) {
			for _, path := range paths {
				summary, err := checkFile(path)
				if err == nil {
					_, err = fmt.Fprintf(c.OutOrStdout(), "%s: %s\n", path, summary)
				}
				failures = errors.Join(failures, err)
			}
			return failures
		},
	}
}

func checkFile(path string) (summary string, err error) {
	b, err := bundle.Open(path)
	if errors.Is(err, bundle.ErrNotBundle) {
		return checkSnapshot(path)
	}
	if err == nil {
		err = b.Verify()
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return "a sound bundle with the modules " + strings.Join(b.Modules, ", "), nil
}

func checkSnapshot(path string) (summary string, err error) {
	s, err := vm.OpenSnapshot(path)
	if err != nil {
		return "", err
	}
	defer s.Close()
	return "a sound snapshot of a VM with the JDK in " + s.JavaHome(), errors.Join(s.Verify(), s.CheckInputs())
}
