package guest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/startup/bundle"
	"github.com/bromovm/bromo/internal/vm"
)

func isJar(name string) bool { return strings.EqualFold(path.Ext(name), ".jar") }

// mountClassFS turns the files of an fs.FS into jars that only the VM sees, so that the JDK's own application loader
// serves them, with manifests, services and multi-release entries. It returns their paths.
func mountClassFS(files fs.FS, mounted host.Files) (entries []string, err error) {
	const root = host.MountPoint + "/fs"
	var jars []string
	loose, err := bundle.JarOf(files, func(name string) bool {
		if isJar(name) {
			jars = append(jars, name)
		}
		return !isJar(name)
	})
	if err != nil {
		return nil, err
	}
	add := func(entry string, data []byte) { mounted[entry], entries = vm.NewFile(data), append(entries, entry) }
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
	absent, err := e.Keep(e.NewString("bromo.absent"))
	if err == nil {
		_, err = e.Call(loader.Handle, "findResource", "(Ljava/lang/String;Ljava/lang/String;)Ljava/net/URL;", object.Value{}, absent.Value()) // in no module
	}
	return err
}
