// Package javahome finds the JDK whose class library Bromo runs.
//
// Bromo runs none of a JDK's programs, so a folder qualifies when it has a
// "release" file of the right version and the module image, lib/modules.
package javahome

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Version is the feature release of the JDK that Bromo recommends, and installs.
const Version = 25

// Versions are all those that it runs.
var Versions = []int{21, 25, 26}

// Find returns the absolute path, free of symbolic links, of a usable JDK: home
// if it is not empty, else JAVA_HOME, else the newest in the usual install
// folders. A home or JAVA_HOME that is unusable is an error.
func Find(home string) (string, error) {
	if home != "" {
		return named(home, "Java home", "name the folder of")
	}
	if home = os.Getenv("JAVA_HOME"); home != "" {
		return named(home, "JAVA_HOME", "unset JAVA_HOME or set it to")
	}
	return Search()
}

// IsNamed reports whether Find would be told the JDK, and so not search.
func IsNamed(home string) bool { return home != "" || os.Getenv("JAVA_HOME") != "" }

// Search returns JAVA_HOME if it is usable, and else the newest usable JDK in the usual install folders.
func Search() (string, error) {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		if path, err := check(home); err == nil {
			return path, nil
		}
	}
	return newestUsable(candidates)
}

// All lists the usable JDKs, the newest first.
func All() []string { return usable(candidates) }

func usable(homes iter.Seq[string]) (paths []string) {
	for home := range homes {
		if path, err := check(home); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return NewestFirst(paths)
}

// NewestFirst sorts JDKs by their versions. Those of one version keep their order.
func NewestFirst(homes []string) []string {
	versions := map[string][]int{}
	for _, home := range homes {
		release, _ := Release(home) // one without a version comes last
		numbers, _, _ := strings.Cut(release["JAVA_VERSION"], "-")
		for part := range strings.SplitSeq(numbers, ".") {
			n, _ := strconv.Atoi(part) // likewise
			versions[home] = append(versions[home], n)
		}
	}
	slices.SortStableFunc(homes, func(a, b string) int { return slices.Compare(versions[b], versions[a]) })
	return homes
}

// InstallDir is where bromoctl installs class libraries, or empty if the user has no home.
func InstallDir() string {
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "bromo", "jdks")
	}
	if data := os.Getenv("LocalAppData"); runtime.GOOS == "windows" && filepath.IsAbs(data) {
		return filepath.Join(data, "bromo", "jdks")
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(user, ".local", "share", "bromo", "jdks")
}

// Release returns the entries of a JDK's "release" file, without their quotes.
func Release(home string) (map[string]string, error) {
	text, err := os.ReadFile(filepath.Join(home, "release"))
	if err != nil {
		return nil, err
	}
	return ParseRelease(text), nil
}

// ParseRelease is Release for the file's text.
func ParseRelease(text []byte) map[string]string {
	entries := make(map[string]string)
	for line := range strings.Lines(string(text)) {
		if key, value, ok := strings.Cut(line, "="); ok {
			entries[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(value), `"`)
		}
	}
	return entries
}

func named(home, source, fix string) (string, error) {
	path, err := check(home)
	if err != nil {
		return "", fmt.Errorf("%s %q %w; %s a JDK %d", source, home, err, fix, Version)
	}
	return path, nil
}

func newestUsable(homes iter.Seq[string]) (string, error) {
	if paths := usable(homes); len(paths) > 0 {
		return paths[0], nil
	}
	return "", fmt.Errorf("no JDK %[1]d found; install one (\"bromoctl jdk install\", the package openjdk-%[1]d-jdk-headless or "+
		"java-%[1]d-openjdk-devel, or conda-forge's openjdk=%[1]d), or set JAVA_HOME to its folder", Version)
}

// check returns the real path of home, or an error that continues a sentence
// whose subject is the folder.
func check(home string) (string, error) { return CheckFor(home, runtime.GOOS, runtime.GOARCH) }

// CheckFor is check for a JDK of any platform, as Go names it.
func CheckFor(home, system, cpu string) (string, error) {
	path, err := filepath.Abs(home)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("does not exist")
	}
	if err != nil {
		return "", fmt.Errorf("cannot be opened: %w", err)
	}
	if lib, err := os.Readlink(filepath.Join(path, "lib")); err == nil && filepath.IsAbs(lib) && Exists(filepath.Dir(lib)) {
		path = filepath.Dir(lib) // a home of links, as the launcher makes them
	}
	release, err := Release(path)
	if err != nil {
		return "", fmt.Errorf("is not a JDK: %w", err)
	}
	version := release["JAVA_VERSION"]
	if version == "" {
		return "", errors.New("is not a JDK: its release file gives no JAVA_VERSION")
	}
	if !slices.Contains(Versions, Feature(release)) {
		return "", fmt.Errorf("holds Java %s, and Bromo needs one of %v", version, Versions)
	}
	if _, err := os.Stat(filepath.Join(path, "lib", "modules")); err != nil {
		return "", fmt.Errorf("has no class library: %w", err)
	}
	return path, checkFlavor(release, system, cpu)
}

// checkFlavor refuses a class library that was written for another VM, or built for another platform: its classes hold
// that system's natives and constants.
func checkFlavor(release map[string]string, system, cpu string) error {
	if strings.EqualFold(release["JVM_VARIANT"], "OpenJ9") || strings.Contains(release["MODULES"], "openj9.") {
		return errors.New("holds OpenJ9's class library, and Bromo needs OpenJDK's")
	}
	aliases := strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64", "macos", "darwin")
	for key, own := range map[string]string{"OS_NAME": system, "OS_ARCH": cpu} {
		if built := aliases.Replace(strings.ToLower(release[key])); built != "" && built != own {
			return fmt.Errorf("was built for %s, and the platform is %s", strings.TrimSpace(release["OS_NAME"]+" "+release["OS_ARCH"]), system+"/"+cpu)
		}
	}
	return nil
}

// Exists reports whether a folder is laid out as a JDK, of any version. Its path may end in "..".
func Exists(home string) bool {
	if _, err := os.Stat(home + "/release"); err != nil {
		return false
	}
	image, err := os.Stat(home + "/lib/modules")
	return err == nil && image.Mode().IsRegular()
}

// Feature returns the leading number of a release's version, such as 25.0.1 or 25-ea, or zero.
func Feature(release map[string]string) (feature int) {
	_, _ = fmt.Sscanf(release["JAVA_VERSION"], "%d", &feature)
	return feature
}

// candidates yields the folders that may hold a JDK, the user's own choices
// first. scripts/find-jdk searches the same ones.
func candidates(yield func(home string) bool) {
	if home := os.Getenv("JAVA_HOME"); home != "" && !yield(home) {
		return
	}
	if java, err := exec.LookPath("java"); err == nil {
		if java, err = filepath.EvalSymlinks(java); err == nil && !yield(filepath.Dir(filepath.Dir(java))) {
			return
		}
	}
	under := func(root string, patterns ...string) (more bool) {
		for i := 0; root != "" && i < len(patterns); i++ {
			matches, _ := fs.Glob(os.DirFS(root), patterns[i]) // The patterns are well formed.
			for _, match := range matches {
				if !yield(filepath.Join(root, match)) {
					return false
				}
			}
		}
		return true
	}
	user, _ := os.UserHomeDir() // Without one, its folders are skipped.
	if runtime.GOOS == "windows" {
		vendors := []string{"Eclipse Adoptium/*", "Java/*", "Microsoft/jdk*", "Amazon Corretto/*", "Zulu/*", "BellSoft/*", "RedHat/*", "OpenJDK/*"}
		_ = under(os.Getenv("CONDA_PREFIX"), "Library/lib/jvm") && under(os.Getenv("ProgramFiles"), vendors...) &&
			under(user, "AppData/Local/Programs/Eclipse Adoptium/*", ".jdks/*", ".gradle/jdks/*", "scoop/apps/*/current") && under(InstallDir(), "jdk-*")
		return
	}
	_ = under(os.Getenv("CONDA_PREFIX"), "lib/jvm") &&
		under("/", "usr/lib/jvm/*", "usr/lib64/jvm/*", "usr/java/*", "opt/java/*", "opt/*jdk*", "opt/conda/lib/jvm",
			"Library/Java/JavaVirtualMachines/*/Contents/Home") &&
		under(os.Getenv("SDKMAN_DIR"), "candidates/java/*") &&
		under(user, ".local/share/bromo/jdk/lib/jvm", ".sdkman/candidates/java/*", ".jdks/*", ".gradle/jdks/*",
			".asdf/installs/java/*", ".local/share/mise/installs/java/*",
			"*conda*/lib/jvm", "*conda*/envs/*/lib/jvm", "miniforge*/envs/*/lib/jvm", "micromamba/envs/*/lib/jvm") &&
		under(InstallDir(), "jdk-*")
}
