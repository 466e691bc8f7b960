package bromo

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/startup/bundle"
	jvm "github.com/bromovm/bromo/internal/vm"
)

// missingEntries lists those of a class path that do not exist.
func missingEntries(h *host.Host, classPath []string) (missing []string) {
	for _, entry := range classPath {
		if _, err := h.Stamp(entry); err != nil {
			missing = append(missing, entry)
		}
	}
	return missing
}

// mountClassFS turns the files of an fs.FS into jars that only the VM sees, so that the JDK's own application loader
// serves them, with manifests, services and multi-release entries. It returns their paths.
func mountClassFS(files fs.FS, mounted host.Files) (entries []string, err error) {
	const root = host.MountPoint + "/fs"
	var jars []string
	loose, err := bundle.JarOf(files, func(name string) bool {
		isJar := strings.EqualFold(path.Ext(name), ".jar")
		if isJar {
			jars = append(jars, name)
		}
		return !isJar
	})
	if err != nil {
		return nil, err
	}
	add := func(entry string, data []byte) { mounted[entry], entries = jvm.NewFile(data), append(entries, entry) }
	add(root+".jar", loose)
	for _, name := range jars {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		if _, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err != nil { // the JDK would pass over it in silence
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		add(path.Join(root, strings.ReplaceAll(name, ":", "%3A")), data)
	}
	return entries, nil
}

// openClassPath has the JDK open every jar, by looking for what none has. Left to itself it does so on demand, and
// loses a jar for good if the call that opens it is cancelled.
func openClassPath(e *binding.Env) error {
	loader, err := e.CallStatic("jdk/internal/loader/ClassLoaders", "appClassLoader", "()Ljava/lang/ClassLoader;")
	if err != nil {
		return err
	}
	path := e.Handle(binding.Field{Class: "jdk/internal/loader/BuiltinClassLoader", Name: "ucp"}.Object(loader.Handle.Get()))
	absent, err := e.Keep(e.NewString("bromo.absent"))
	if err == nil && !path.IsNull() {
		_, err = e.Call(path, "findResource", "(Ljava/lang/String;)Ljava/net/URL;", absent.Value())
	}
	return err
}
