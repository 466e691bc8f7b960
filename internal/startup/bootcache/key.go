package bootcache

// The JDK keeps what it learns as it boots. Each such input is written anew by package renew, or is in the key here,
// or else makes the VM boot cold.

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/features"
	"github.com/bromovm/bromo/internal/diag/vmlog"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
	"github.com/bromovm/bromo/internal/vm/snapshot"
)

// needsColdBoot fails if the options ask to see the boot, or have it read more than the JDK.
func needsColdBoot(o *cmdline.Options) error {
	compiler := o.Frozen().Compiler
	compiler.Threshold = 0 // which deployments set, where the others are for looking into the VM
	switch {
	case o.Diagnostics.Logs.Has(vmlog.ClassLoad) || o.GCStress != 0:
		return errors.New("-verbose:class and -XX:GCStress need a cold boot")
	case o.Execution == cmdline.Compiled || o.Compiler.CodeCacheSize != 0 || !reflect.ValueOf(compiler).IsZero():
		return errors.New("options for the compiler need a cold boot")
	case o.Agents != nil: // a transformer must see the JDK's classes load, as it does on HotSpot
		return errors.New("-javaagent needs a cold boot")
	case o.Debugger != nil: // it needs another interpreter, and other compiled code
		return errors.New("a debugger needs a cold boot")
	case len(o.BootClassPath)+len(o.Patches) > 0:
		return errors.New(cmdline.BootPaths + " needs a cold boot")
	}
	for _, name := range []string{"jdk.module.path", "jdk.module.upgrade.path", "jdk.module.validation", "jdk.module.showModuleResolution"} {
		if _, given := o.Property(name); given {
			return errors.New("module paths, and options that show or check modules, need a cold boot")
		}
	}
	return nil
}

func bootProperties(o *cmdline.Options) (all []cmdline.Property) {
	for _, p := range o.Properties {
		if p.ShapesBoot() {
			all = append(all, p)
		}
	}
	return all
}

// keyOf spells out all that a boot snapshot is tied to.
func keyOf(o *cmdline.Options, s *binding.Services) (string, error) {
	if !vm.IsLastingBias(s.Host.Memory.Bias) {
		return "", errors.New("the fixed addresses for VMs that call native code are all taken")
	}
	image, err := s.Host.Files.Stamp(s.Settings.JavaHome + "/lib/modules")
	if err != nil {
		return "", err
	}
	if dir, given := o.Property(renew.TempDir); given {
		if _, err := s.Host.Files.Stamp(dir + "/."); err != nil { // the boot warns that it is no folder
			return "", fmt.Errorf("%s is %s: %w", renew.TempDir, dir, err)
		}
	}
	program, err := programStamp()
	if err != nil {
		return "", err
	}
	platform := natives.PlatformProperties(s.Host)
	delete(platform, "user_dir")
	return fmt.Sprintf("%x %s %x %v %d %q %q %t %t %v %q %x", snapshot.Fingerprint(), program, features.OfThisCPU(), image, s.Settings.Processors, platform,
		s.Host.LibraryPath(s.Settings.JavaHome), s.Host.Getenv("DISPLAY") != "", s.Settings.Flags.IsOn("VMContinuations"), o.Frozen(), bootProperties(o), s.Host.Memory.Bias), nil
}

// programStamp tells executables apart. The fingerprint is only as recent as the last make, and a cache that nobody
// asked for must not outlive an edit of the VM.
func programStamp() (string, error) {
	path, err := bundle.Executable()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

// checkSuits fails unless a VM that has mapped a boot snapshot will behave as if it had booted cold.
func checkSuits(machine *vm.VM, o *cmdline.Options) error {
	const share, latin1 = 8, 0
	heap := machine.Heap()
	if total := heap.Total(); total.Used > total.Max/share {
		return errors.New("it would take too much of so small a heap")
	}
	// The name of each property that the boot or the warm-up read is among the constants that they resolved. So are
	// many plain words, but each of the JDK's own properties has a dot in its name.
	for _, p := range o.Properties {
		if !strings.Contains(p.Name, ".") {
			continue
		}
		renewed := slices.Contains([]string{renew.ClassPath, renew.TempDir, renew.Command}, p.Name)
		if !renewed && !p.ShapesBoot() && !heap.Interned([]byte(p.Name), latin1).IsNull() {
			return fmt.Errorf("it has already read the property %s", p.Name)
		}
	}
	return nil
}
