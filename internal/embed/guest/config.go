package guest

import (
	"cmp"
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

	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// Config is bromo.Config, which documents it.
type Config struct {
	JavaHome       string
	Bundle         *bundle.Bundle
	ClassPath      []string
	ClassFS        fs.FS
	Properties     map[string]string
	MaxHeap        int64
	Options        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Dir            string
	Env            []string
	Snapshot       *Snapshot
	CacheDir       string
	Sandbox        *sandbox.Config
	Native         *clib.Runtime

	// PrivateTempDir gives the VM a temporary folder of its own, which goes when it is closed.
	PrivateTempDir bool
}

// machine translates c. Writes to Go writers are counted in busy while they last.
func (c Config) machine(busy *atomic.Int64) (config vm.Config, err error) {
	if c.MaxHeap < 0 {
		return config, fmt.Errorf("MaxHeap is negative: %d", c.MaxHeap)
	}
	config.JavaHome, config.C = c.JavaHome, c.Native
	if c.Bundle != nil {
		if c.JavaHome != "" {
			return config, errors.New("a Bundle takes the place of JavaHome")
		}
		config.JavaHome, config.Bundle = bundle.JavaHome, c.Bundle.String()
	}
	config.Host = host.Config{Stdin: c.Stdin, Stdout: counted(c.Stdout, busy), Stderr: counted(c.Stderr, busy), Dir: c.Dir, Env: c.Env, Files: host.Files{}}
	if c.Sandbox != nil {
		config.Sandbox = c.Sandbox
		confineDefaults(&config.Host)
	}
	words, err := c.words(config.Host.Files)
	if err == nil {
		config.Options, err = c.parse(words)
	}
	return config, err
}

// confineDefaults gives a VM in a sandbox nothing where another would get the process's own.
func confineDefaults(h *host.Config) {
	h.Dir = cmp.Or(h.Dir, "/")
	if h.Stdin == nil {
		h.Stdin = strings.NewReader("")
	}
	for _, stream := range []*io.Writer{&h.Stdout, &h.Stderr} {
		if *stream == nil {
			*stream = io.Discard
		}
	}
}

func (c Config) parse(words []string) (*cmdline.Options, error) {
	const placeholder = "Main"
	options, err := cmdline.Parse(append(words, placeholder), func(string) string { return "" }, io.Discard)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("bad Options: %s", reason)
	}
	if options.Action != cmdline.Run || options.Mode != cmdline.ModeClass || options.What != placeholder || len(options.Args) > 0 {
		return nil, fmt.Errorf("bad Options: %q holds more than options for the VM", c.Options)
	}
	if options.Snapshot != "" {
		return nil, errors.New("bad Options: in place of -XX:Snapshot, set Snapshot")
	}
	options.Properties = slices.DeleteFunc(options.Properties, func(p cmdline.Property) bool { return p.Name == "sun.java.command" })
	for _, name := range slices.Sorted(maps.Keys(c.Properties)) {
		options.Properties = append(options.Properties, cmdline.Property{Name: name, Value: c.Properties[name]})
	}
	if c.MaxHeap > 0 {
		options.MaxHeap = uint64(c.MaxHeap)
	}
	return options, nil
}

// words spells as much of c as a command line can, and adds the files that it names.
func (c Config) words(files host.Files) ([]string, error) {
	words := []string{"-Dstdin.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8"}
	var entries []string
	if c.Bundle != nil {
		bundled, err := c.Bundle.Files(c.CacheDir)
		if err != nil {
			return nil, fmt.Errorf("cannot use the bundle: %w", err)
		}
		maps.Copy(files, bundled)
		words, entries = append(words, c.Bundle.VMOptions()...), c.Bundle.Jars()
	}
	for _, entry := range c.ClassPath {
		path, err := c.locate(entry)
		if err != nil {
			return nil, err
		}
		entries = append(entries, path)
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

// locate makes an entry of the class path absolute. The JDK would pass over one that matches nothing.
func (c Config) locate(entry string) (string, error) {
	if strings.ContainsRune(entry, filepath.ListSeparator) {
		return "", fmt.Errorf("ClassPath entry %q holds a %q: give each jar or folder an entry of its own", entry, filepath.ListSeparator)
	}
	path := entry
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if filepath.Base(path) != "*" {
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("ClassPath entry %q matches nothing: %w", entry, err)
		}
		return path, nil
	}
	files, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be read holds no jar
	if !slices.ContainsFunc(files, func(f fs.DirEntry) bool { return isJar(f.Name()) }) {
		return "", fmt.Errorf("ClassPath entry %q matches nothing: there is no jar in %s", entry, filepath.Dir(path))
	}
	return path, nil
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
