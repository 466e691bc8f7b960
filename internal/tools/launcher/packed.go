package launcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/startup/bootcache"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// RunIfPacked runs the application that follows the running program in its file, if one does, and returns the exit status.
// What pack writes is a command of Bromo's, followed by a bundle.
func RunIfPacked(args []string, c *clib.Runtime) (status int, isPacked bool) {
	self, err := bundle.Executable()
	if err != nil {
		return 0, false
	}
	switch b, err := bundle.Open(self); {
	case err == nil:
		return Status(runBundle(b, args, c)), true
	case errors.Is(err, bundle.ErrNotBundle), errors.Is(err, fs.ErrPermission): // a command may be installed unreadable
		return 0, false
	default:
		return Status(fmt.Errorf("%s: %w", self, err)), true
	}
}

// runBundle runs a bundle's program, to which all the arguments go.
func runBundle(b *bundle.Bundle, args []string, c *clib.Runtime) error {
	paceGo()
	files, err := b.Files(bootcache.UserDir())
	if err != nil {
		return fmt.Errorf("cannot use the bundle: %w", err)
	}
	if isBuilder() {
		return build(files)
	}
	jars, main := b.Jars(), b.MainClass
	if b.MainJar && len(jars) > 0 {
		main = jars[0]
	}
	if main == "" {
		return errors.New("the bundle names no program to run")
	}
	options, err := cmdline.Parse(slices.Concat(b.VMOptions(), []string{"-cp", strings.Join(jars, string(filepath.ListSeparator)), main}, b.Args, args), os.Getenv, os.Stderr)
	if err != nil {
		return err
	}
	if b.MainJar { // -jar would look on the disk, and drop the other jars
		options.Mode = cmdline.ModeJar
	}
	return launch(vm.Config{JavaHome: bundle.JavaHome, Bundle: b.String(), Options: options, Host: host.Config{Files: files}, C: c}, startBuilder, nil)
}

// RunClassPath runs a class as the bromo command would, for a program that is not that command. It returns the exit status.
func RunClassPath(jars []string, main string, args []string) int {
	paceGo()
	options, err := cmdline.Parse(slices.Concat([]string{"-cp", strings.Join(jars, string(filepath.ListSeparator)), main}, args), os.Getenv, os.Stderr)
	if err != nil {
		return Status(err)
	}
	return Status(launch(vm.Config{Options: options}, nil, nil))
}
