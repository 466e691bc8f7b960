package renew

import (
	"path/filepath"
	"strings"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (r *renewer) workingDirectory() {
	dir := r.Host.Files.Dir()
	r.property("user.dir", dir)
	text, root := r.text(dir), r.text(filepath.VolumeName(dir)+`\`)
	if files := r.static(known.FileFS).get(); !files.IsNull() {
		files.Get().SetField(known.WinNTFileSystemUserDir, text.Get())
	}
	if provider := r.static(known.DefaultFileSystemProviderInstance).get(); !provider.IsNull() {
		system := provider.Get().Field(known.WindowsFileSystemProviderTheFileSystem)
		system.SetField(known.WindowsFileSystemDefaultDirectory, text.Get())
		system.SetField(known.WindowsFileSystemDefaultRoot, root.Get())
	}
}

// environment changes the JDK's maps in place, because System.getenv has handed out views of them.
func (r *renewer) environment() {
	exact, insensitive := r.static(known.ProcessEnvironmentExact).get(), r.static(known.ProcessEnvironmentInsensitive).get()
	if exact.IsNull() {
		return
	}
	r.call(exact, "clear", "()V")
	r.call(insensitive, "clear", "()V")
	for _, entry := range r.Host.Environ() {
		first := min(len(entry), 1) // which may be "="
		if name, value, ok := strings.Cut(entry[first:], "="); ok {
			r.call(exact, "put", put, r.text(entry[:first]+name).Value(), r.text(value).Value())
		}
	}
	r.call(insensitive, "putAll", "(Ljava/util/Map;)V", exact.Value())
}

// environmentMaps is documented for POSIX.
func environmentMaps() map[known.Field]known.Field {
	return map[known.Field]known.Field{known.ProcessEnvironmentExact: known.HashMapTable, known.ProcessEnvironmentInsensitive: known.TreeMapRoot}
}

// setNumber opens the FileDescriptor of a standard stream again.
func setNumber(descriptor object.Object, fd int) {
	object.SetField(descriptor, known.FileDescriptorFD, int32(fd))
	object.SetField(descriptor, known.FileDescriptorHandle, int64(fd))
}
