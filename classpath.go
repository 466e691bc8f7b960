package bromo

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/bromovm/bromo/internal/host"
	"github.com/bromovm/bromo/internal/native"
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
	var loose, jars []string
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case !entry.IsDir() && strings.EqualFold(path.Ext(name), ".jar"):
			jars = append(jars, name)
		case entry.IsDir():
			loose = append(loose, name+"/")
		default:
			loose = append(loose, name)
		}
		return err
	})
	add := func(entry string, fill func(io.Writer) error) {
		if err == nil {
			var jar bytes.Buffer
			err = fill(&jar)
			mounted[entry], entries = jvm.NewFile(jar.Bytes()), append(entries, entry)
		}
	}
	add(root+".jar", func(w io.Writer) error { return writeJar(w, files, loose) })
	for _, name := range jars {
		add(path.Join(root, strings.ReplaceAll(name, ":", "%3A")), func(w io.Writer) error { return copyJar(w, files, name) })
	}
	if err != nil {
		return nil, fmt.Errorf("ClassFS: %w", err)
	}
	return entries, nil
}

// copyJar refuses a damaged jar, which the JDK would pass over in silence.
func copyJar(w io.Writer, files fs.FS, name string) error {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	if _, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	_, err = w.Write(data)
	return err
}

func writeJar(w io.Writer, files fs.FS, names []string) error {
	jar := zip.NewWriter(w)
	for _, name := range names {
		entry, err := jar.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil && !strings.HasSuffix(name, "/") {
			var data []byte
			if data, err = fs.ReadFile(files, name); err == nil {
				_, err = entry.Write(data)
			}
		}
		if err != nil {
			return err
		}
	}
	return jar.Close()
}

// openClassPath has the JDK open every jar, by looking for what none has. Left to itself it does so on demand, and
// loses a jar for good if the call that opens it is cancelled.
func openClassPath(e *native.Env) error {
	loader, err := e.CallStatic("jdk/internal/loader/ClassLoaders", "appClassLoader", "()Ljava/lang/ClassLoader;")
	if err != nil {
		return err
	}
	path := e.Handle(native.Field{Class: "jdk/internal/loader/BuiltinClassLoader", Name: "ucp"}.Object(loader.Handle.Get()))
	absent, err := e.Keep(e.NewString("bromo.absent"))
	if err == nil && !path.IsNull() {
		_, err = e.Call(path, "findResource", "(Ljava/lang/String;)Ljava/net/URL;", absent.Value())
	}
	return err
}
