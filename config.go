package bromo

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// Config describes a VM. The zero Config works.
type Config struct {
	// JavaHome is the folder of a JDK 25. If it is empty, JAVA_HOME is used, or else the usual install folders.
	JavaHome string
	// Bundle, if set, holds the JDK. Its jars come before ClassPath, and its options before Options.
	Bundle *Bundle

	// ClassPath lists jars and folders of classes. An entry such as "lib/*" stands for the jars in a folder.
	// As with java, no class path at all, and no ClassFS, means the working directory.
	ClassPath []string
	// ClassFS, such as an [embed.FS], comes after ClassPath: first its root as a folder of classes and resources,
	// then every jar in it, in order of path. New copies it to memory.
	ClassFS fs.FS

	// Properties are system properties.
	Properties map[string]string
	// MaxHeap is the limit of the Java heap in bytes. Zero means a quarter of the memory.
	MaxHeap int64
	// Options are further options of the java command, one word each, such as "-Xss4m" or "-ea".
	Options []string

	// Stdin is System.in. Nil means the process's own.
	Stdin io.Reader
	// Stdout and Stderr are System.out and System.err, in UTF-8. Nil means the process's own.
	// Only one Write is in progress at a time.
	Stdout, Stderr io.Writer
	// Dir is the working directory. Empty means the process's own at the time of New.
	Dir string
	// Env is the environment, as "name=value" strings. Nil means the process's own at the time of New.
	Env []string

	// Snapshot, if set, is where the VM starts. It brings its JDK, class path, properties, MaxHeap and Options, so
	// those can be left out. Properties, MaxHeap and options that are not about classes or code may differ.
	Snapshot *Snapshot
	// CacheDir is a folder in which New may keep a snapshot of the booted JDK, which makes later starts many times
	// quicker. Empty means that New writes nothing, and boots the JDK each time.
	CacheDir string
}

// machine translates c. Writes to Go writers are counted in busy while they last.
func (c Config) machine(busy *atomic.Int64) (vm.Config, error) {
	if c.MaxHeap < 0 {
		return vm.Config{}, fmt.Errorf("MaxHeap is negative: %d", c.MaxHeap)
	}
	if c.Bundle != nil {
		if c.JavaHome != "" || c.Bundle.content == nil {
			return vm.Config{}, errors.New("a Bundle comes from OpenBundle, and takes the place of JavaHome")
		}
		c.JavaHome = bundle.JavaHome
	}
	files := host.Files{}
	words, err := c.words(files)
	if err != nil {
		return vm.Config{}, err
	}
	const placeholder = "Main"
	options, err := cmdline.Parse(append(words, placeholder), func(string) string { return "" }, io.Discard)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return vm.Config{}, fmt.Errorf("bad Options: %s", reason)
	}
	if options.Action != cmdline.Run || options.Mode != cmdline.ModeClass || options.What != placeholder || len(options.Args) > 0 {
		return vm.Config{}, fmt.Errorf("bad Options: %q holds more than options for the VM", c.Options)
	}
	if options.Snapshot != "" {
		return vm.Config{}, errors.New("bad Options: in place of -XX:Snapshot, set Snapshot")
	}
	options.Properties = slices.DeleteFunc(options.Properties, func(p cmdline.Property) bool { return p.Name == "sun.java.command" })
	for _, name := range slices.Sorted(maps.Keys(c.Properties)) {
		options.Properties = append(options.Properties, cmdline.Property{Name: name, Value: c.Properties[name]})
	}
	if c.MaxHeap > 0 {
		options.MaxHeap = uint64(c.MaxHeap)
	}
	return vm.Config{JavaHome: c.JavaHome, Options: options,
		Host: host.Config{Stdin: c.Stdin, Stdout: counted(c.Stdout, busy), Stderr: counted(c.Stderr, busy), Dir: c.Dir, Env: c.Env, Files: files}}, nil
}

// words spells as much of c as a command line can, and adds the files that it names.
func (c Config) words(files host.Files) ([]string, error) {
	words := []string{"-Dstdin.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8"}
	var entries []string
	if c.Bundle != nil {
		maps.Copy(files, c.Bundle.content.Files)
		words, entries = append(words, c.Bundle.content.VMOptions()...), c.Bundle.content.Jars()
	}
	for _, entry := range c.ClassPath {
		if strings.ContainsRune(entry, filepath.ListSeparator) {
			return nil, fmt.Errorf("ClassPath entry %q holds a %q: give each jar or folder an entry of its own", entry, filepath.ListSeparator)
		}
		if !filepath.IsAbs(entry) {
			entry = filepath.Join(c.Dir, entry)
		}
		entry, err := filepath.Abs(entry)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	if c.ClassFS != nil {
		mounted, err := mountClassFS(c.ClassFS, files)
		if err != nil {
			return nil, fmt.Errorf("ClassFS: %w", err)
		}
		entries = append(entries, mounted...)
	}
	if entries != nil {
		words = append(words, "-cp", strings.Join(entries, string(filepath.ListSeparator)))
	}
	return append(words, c.Options...), nil
}

type countedWriter struct {
	w    io.Writer
	busy *atomic.Int64
}

func counted(w io.Writer, busy *atomic.Int64) io.Writer {
	if _, isFile := w.(*os.File); isFile || w == nil {
		return w
	}
	return countedWriter{w, busy}
}

func (c countedWriter) Write(p []byte) (int, error) {
	c.busy.Add(1)
	defer c.busy.Add(-1)
	return c.w.Write(p)
}
