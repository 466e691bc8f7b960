//go:build !windows

package renew

import (
	"strings"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (r *renewer) workingDirectory() {
	dir := r.Host.Files.Dir()
	r.property("user.dir", dir)
	text, bytes := r.text(dir), r.bytes(dir)
	if files := r.static(known.FileFS).get(); !files.IsNull() {
		files.Get().SetField(known.UnixFileSystemUserDir, text.Get())
	}
	if provider := r.static(known.DefaultFileSystemProviderInstance).get(); !provider.IsNull() {
		files := provider.Get().Field(known.UnixFileSystemProviderTheFileSystem)
		files.SetField(known.UnixFileSystemDefaultDirectory, bytes.Get())
	}
}

// environment changes the JDK's map in place, because System.getenv has handed out views of it.
func (r *renewer) environment() {
	const class = "java/lang/ProcessEnvironment"
	variables := r.static(known.ProcessEnvironmentTheEnvironment).get()
	if variables.IsNull() {
		return
	}
	r.call(variables, "clear", "()V")
	part := func(kind, text string) object.Value {
		return r.callStatic(class+kind, "valueOf", "([B)L"+class+kind+";", r.bytes(text).Value())
	}
	for _, entry := range r.Host.Environ() {
		if name, value, ok := strings.Cut(entry, "="); ok {
			r.call(variables, "put", put, part("$Variable", name), part("$Value", value))
		}
	}
}

// environmentMaps are where the JDK keeps the environment, each with the field that leads to its entries.
func environmentMaps() map[known.Field]known.Field {
	return map[known.Field]known.Field{known.ProcessEnvironmentTheEnvironment: known.HashMapTable}
}

// setNumber opens the FileDescriptor of a standard stream again.
func setNumber(descriptor object.Object, fd int) {
	object.SetField(descriptor, known.FileDescriptorFD, int32(fd))
}
