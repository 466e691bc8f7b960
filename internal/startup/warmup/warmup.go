// Package warmup takes a JDK that has just booted down the paths that most programs take, for the boot snapshot.
//
// A program must not be able to tell. So the warm-up starts no thread, loads Warmup.java's classes through loaders that
// it throws away, and keeps clear of whatever reads an input that a program may still set: time zones, the environment,
// proxies, security, logging, the console, temporary files and the common pool. The few system properties that it
// cannot avoid are the business of package late.
package warmup

// The classes are in the repository, so that building Bromo needs no JDK. A test checks that they are current.
//go:generate javac --release 21 -g:none -d classes Warmup.java

import (
	"archive/zip"
	"bytes"
	"embed"
	"io/fs"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// NoClassPath is the class path of the VM that Run serves.
const NoClassPath = host.MountPoint + "/none"

//go:embed classes/*.class
var classes embed.FS

const (
	program = "Warmup"
	folder  = host.MountPoint + "/warmup"
	jar     = folder + ".jar"

	aString = "Ljava/lang/String;"
	aLoader = "Ljava/lang/ClassLoader;"
)

// Files are what Run needs among the Host's: the classes, in a folder and in a jar. Nothing in memory can fail.
func Files() host.Files {
	var packed bytes.Buffer
	files, archive := host.Files{}, zip.NewWriter(&packed)
	add := func(name string, content []byte) {
		entry, _ := archive.Create(name)
		_, _ = entry.Write(content)
		files[folder+"/"+name] = &host.File{Data: content}
	}
	add("META-INF/MANIFEST.MF", []byte("Manifest-Version: 1.0\r\nMain-Class: "+program+"\r\n\r\n"))
	entries, _ := fs.ReadDir(classes, "classes")
	for _, entry := range entries {
		content, _ := classes.ReadFile("classes/" + entry.Name())
		add(entry.Name(), content)
	}
	_ = archive.Close()
	files[jar] = &host.File{Data: packed.Bytes()}
	return files
}

// rounds is enough to have the JDK's class generator compiled, which every lambda and concatenation of a program runs.
const rounds = 24

// Run runs on the main thread, and prints only blank lines.
func Run(e *binding.Env) error {
	err := preload(e)
	for round := 0; err == nil && round < rounds; round++ {
		err = runRound(e, round)
	}
	if err == nil {
		err = rehearse(e)
	}
	return err
}

// preload loads and links the classes that the JDK lists as commonly used, which runs none of their code.
func preload(e *binding.Env) error {
	list, _ := e.Host.Files.ReadFile(e.Settings.JavaHome + "/lib/classlist") // an image may leave it out
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.ContainsAny(words[0], "#@") {
			continue
		}
		c, _ := e.Loaders.Find(e.Thread, e.Loaders.Boot(), words[0]) // the program meets any error itself
		if c == nil {
			continue
		}
		if err := e.Resolver.Link(e.Thread, c); err != nil {
			return err
		}
	}
	return nil
}

func runRound(e *binding.Env, round int) error {
	return withProgram(e, round, func(class, path object.Value) error {
		_, err := e.Calls.CallStatic(e.Thread, class.Handle.Mirrored(), "round", "(I"+aString+")V", object.Int(int32(round)), path)
		return err
	})
}

// withProgram loads the program as the launcher would, in turn from its jar and from its folder.
func withProgram(e *binding.Env, round int, use func(class, path object.Value) error) error {
	const searchPath = "jdk/internal/loader/URLClassPath"
	defer e.ReleaseHandles(e.Handles())
	texts, err := e.Keep(e.NewStrings([]string{[]string{jar, folder}[round%2], program}))
	if err != nil {
		return err
	}
	path, name := e.Handle(texts.Get().Element(0)), e.Handle(texts.Get().Element(1))
	search, err := e.New(searchPath, "("+aString+"Z)V", path.Value(), object.Bool(false))
	if err != nil {
		return err
	}
	parent, err := e.CallStatic("java/lang/ClassLoader", "getPlatformClassLoader", "()"+aLoader)
	if err != nil {
		return err
	}
	loader, err := e.New("jdk/internal/loader/ClassLoaders$AppClassLoader", "(Ljdk/internal/loader/BuiltinClassLoader;L"+searchPath+";)V", parent, search.Value())
	if err != nil {
		return err
	}
	class, err := e.CallStatic("java/lang/Class", "forName", "("+aString+"Z"+aLoader+")Ljava/lang/Class;", name.Value(), object.Bool(true), loader.Value())
	if err == nil {
		err = use(class, path.Value())
	}
	if err == nil {
		_, err = e.Call(search, "closeLoaders", "()Ljava/util/List;")
	}
	return err
}
