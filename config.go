package bromo

import (
	"errors"
	"io"
	"io/fs"

	"github.com/bromovm/bromo/internal/embed/guest"
	"github.com/bromovm/bromo/internal/os/clib"
)

// Config describes a VM. The zero Config works.
type Config struct {
	// JavaHome is the folder of a JDK 25. If it is empty, JAVA_HOME is used, or else the usual install folders.
	JavaHome string
	// Bundle, if set, holds the JDK. Its jars come before ClassPath, and its options before Options.
	Bundle *Bundle

	// ClassPath lists jars and folders of classes. An entry such as "lib/*" stands for the jars in a folder.
	// One that matches nothing is an error.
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

	// Sandbox, if set, is all that Java may reach. Then a nil stream is empty or discards, a nil Env holds only
	// LANG=C.UTF-8, an empty Dir is "/", and a MaxHeap of zero is 512 MiB.
	Sandbox *Sandbox

	// Native, if set, lets Java load JNI libraries and use java.lang.foreign. Package native gives the value. In a
	// sandbox, [Sandbox.Native] must be set too.
	Native *NativeCode

	// Snapshot, if set, is where the VM starts. It brings its JDK, class path, properties, MaxHeap and Options, so
	// those can be left out. Properties, MaxHeap and options that are not about classes or code may differ.
	Snapshot *Snapshot
	// CacheDir is a folder in which New may keep a snapshot of the booted JDK, the classes that earlier VMs loaded from
	// the same jars, and an unpacked Bundle, which make later starts many times quicker. Empty means that New writes nothing, and boots the JDK each time.
	CacheDir string
}

// NativeCode is a program's means to call C. It comes from package native.
type NativeCode = clib.Runtime

func (c Config) internal() (guest.Config, error) {
	config := guest.Config{JavaHome: c.JavaHome, ClassPath: c.ClassPath, ClassFS: c.ClassFS, Properties: c.Properties, MaxHeap: c.MaxHeap,
		Options: c.Options, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Dir: c.Dir, Env: c.Env, CacheDir: c.CacheDir, Sandbox: c.Sandbox.internal(),
		Native: c.Native}
	if c.Snapshot != nil {
		config.Snapshot = &c.Snapshot.saved
	}
	if c.Bundle == nil {
		return config, nil
	}
	config.Bundle = c.Bundle.content
	if config.Bundle == nil {
		return config, errors.New("bromo: a Bundle comes from OpenBundle")
	}
	return config, nil
}
