package launcher

// Build tools start $java.home/bin/java, often through a shell, and mean the VM that they run on. So the launcher shows
// its program a home of links: each entry leads to the JDK's, but bin/java and the tools lead to Bromo. The launcher
// learns from the path that it was started by which home and which tool are meant.

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// hasLinks is false on Windows, where making a symbolic link is a privilege.
const hasLinks = runtime.GOOS != "windows"

// invocation is how the process was started.
type invocation struct {
	executable string
	home       string // whose bin holds the command, or empty
	tool       string // empty for java
}

// invoked follows the links from the command's name to the executable, and stops at the first that lies in a home.
func invoked(command string) (in invocation) {
	in.executable, _ = bundle.Executable() // without it there is no home of links
	if !strings.Contains(filepath.ToSlash(command), "/") {
		command, _ = exec.LookPath(command)
	}
	if command != in.executable && !isSameFile(command, in.executable) { // whoever starts a program may call it anything
		command = in.executable
	}
	for {
		if name := strings.TrimSuffix(filepath.Base(command), ".exe"); tools[name] != "" && in.tool == "" {
			in.tool = name
		}
		dir, _ := filepath.Split(command)
		if javahome.Exists(dir + "..") {
			in.home, _ = filepath.EvalSymlinks(dir + "..") // it exists
			in.home, _ = filepath.Abs(in.home)
			return in
		}
		target, err := os.Readlink(command)
		if err != nil {
			return in
		}
		if command = target; !filepath.IsAbs(target) {
			command = dir + target
		}
	}
}

func isSameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// shownHome is what a program gets as java.home, or empty to leave that as it is.
func (in invocation) shownHome(jdk string, o *cmdline.Options) string {
	module, _ := o.Property("jdk.module.main")
	switch _, given := o.Property("java.home"); {
	case given || in.executable == "" || !hasLinks:
		return ""
	case module == "jdk.jlink" || module == "jdk.jpackage": // they copy the JDK's own files
		return ""
	case in.home != "" && isSameFile(filepath.Join(in.home, "bin", "java"), in.executable):
		return in.home
	}
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%s\x00%s", jdk, in.executable)
	for _, dir := range homeFolders() {
		home := filepath.Join(dir, fmt.Sprintf("%x", sum.Sum64()))
		if private.PrepareFolder(dir) != nil {
			continue
		}
		if isSameFile(filepath.Join(home, "bin", "java"), in.executable) {
			return home
		}
		removeDeadHomes(dir)
		_ = MakeHome(home, jdk, in.executable) // another run may have been quicker
		if javahome.Exists(home) {
			return home
		}
	}
	return ""
}

// homeFolders are where the launcher may keep homes. A cache will not do: it may be emptied while a program runs.
func homeFolders() (dirs []string) {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		dirs = append(dirs, filepath.Join(state, "bromo", "homes"))
	} else if user := os.Getenv("HOME"); filepath.IsAbs(user) {
		dirs = append(dirs, filepath.Join(user, ".local", "state", "bromo", "homes"))
	}
	temporary, _ := filepath.Abs(os.TempDir())
	return append(dirs, filepath.Join(temporary, fmt.Sprint("bromo-homes-", os.Geteuid())))
}

// removeDeadHomes removes those whose executable or JDK has gone.
func removeDeadHomes(dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be removed
	for _, entry := range entries {
		home := filepath.Join(dir, entry.Name())
		_, err := os.Stat(filepath.Join(home, "bin", "java"))
		if isFinished := !strings.Contains(entry.Name(), "."); isFinished && (err != nil || !javahome.Exists(home)) {
			_ = os.RemoveAll(home) // it removes links, not what they lead to
		}
	}
}

// MakeHome makes a home of links at a path that is vacant or an empty folder. It appears whole or not at all.
func MakeHome(home, jdk, executable string) error {
	if !hasLinks {
		return fmt.Errorf("a home of links on Windows: %w", errors.ErrUnsupported)
	}
	staging, err := os.MkdirTemp(filepath.Dir(home), filepath.Base(home)+".")
	if err != nil {
		return err
	}
	err = errors.Join(linkEntries(staging, jdk, executable), os.Chmod(staging, 0o755))
	if err == nil {
		_ = os.Remove(home) // if it is an empty folder
		err = os.Rename(staging, home)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(staging))
	}
	return nil
}

func linkEntries(home, jdk, executable string) error {
	release, err := javahome.Release(jdk)
	if err != nil {
		return err
	}
	links := map[string]string{}
	for _, dir := range []string{".", "bin"} {
		entries, _ := os.ReadDir(filepath.Join(jdk, dir)) // a runtime may have no bin
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			links[name] = filepath.Join(jdk, name)
		}
	}
	delete(links, "bin")
	links[filepath.Join("bin", "java")] = executable
	for name, main := range tools {
		if module, _, _ := strings.Cut(main, "/"); strings.Contains(" "+release["MODULES"]+" ", " "+module+" ") {
			links[filepath.Join("bin", name)] = executable
		}
	}
	err = os.Mkdir(filepath.Join(home, "bin"), 0o755)
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(home, name)))
	}
	return err
}

// showHome changes the property after the boot, so that the JDK's own classes, and snapshots, go by the real folder.
func showHome(e *binding.Env, home string) error {
	if home == "" {
		return nil
	}
	// System.setProperties(null) starts again from these.
	e.Settings.Properties = append(e.Settings.Properties, binding.Property{Key: "java.home", Value: home})
	pair, err := e.Keep(e.NewStrings([]string{"java.home", home}))
	if err != nil {
		return err
	}
	key, value := e.Handle(pair.Get().Element(0)), e.Handle(pair.Get().Element(1))
	_, err = e.CallStatic("java/lang/System", "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;", key.Value(), value.Value())
	return err
}
