package niofs

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What only macOS's class library has.

func registerOwn(r *binding.Registry) {
	c := r.Class("sun/nio/fs/BsdNativeDispatcher")
	c.Setup("initIDs")
	c.Bind("getfsstat", "()J", binding.Func0(func(e *binding.Env) (int64, error) {
		return openMounts(e, func() ([]byte, error) { return listMounts(e) })
	}))
	c.Bind("fsstatEntry", "(JLsun/nio/fs/UnixMountEntry;)I", binding.Func2(nextMount))
	c.Bind("endfsstat", "(J)V", binding.Proc1(closeMounts))
	c.Bind("getmntonname0", "(J)[B", binding.Func1(mountPoint))
	// The JDK sets no attribute in this way but the time of birth.
	c.Bind("setattrlist0", "(JIJJJJ)V", binding.Proc6(func(e *binding.Env, path int64, _ int32, _, _, born, options int64) error {
		return do(e, func() error { return e.Host.Files.SetBirth(cString(e, path), time.Unix(0, born), int(options)) })
	}))
	c.Bind("fsetattrlist0", "(IIJJJJ)V", binding.Proc6(func(e *binding.Env, fd, _ int32, _, _, born, _ int64) error {
		return do(e, func() error { return e.Host.Files.SetOpenBirth(host.FD(fd), time.Unix(0, born)) })
	}))

	// After these two answers, the JDK copies through memory.
	c.Bind("clonefile0", "(JJI)I", binding.Func3(func(e *binding.Env, _, _ int64, _ int32) (int32, error) { return 0, exception(e, unix.ENOTSUP) }))
	r.Class("sun/nio/fs/BsdFileSystem").Bind("directCopy0", "(IIJ)I", binding.Func3(func(*binding.Env, int32, int32, int64) (int32, error) {
		return oscall.UnsupportedCase, nil
	}))
	// The system's types of files are in a framework. Where it knows none, the JDK goes by its own table.
	r.Class("sun/nio/fs/UTIFileTypeDetector").Bind("probe0", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func2(
		func(*binding.Env, object.Handle, object.Handle) (object.Object, error) { return object.Object{}, nil }))
}

func listMounts(e *binding.Env) (table []byte, _ error) {
	escapes := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)
	column := func(name []byte) string { return escapes.Replace(cmp.Or(unix.ByteSliceToString(name), "none")) }
	mounts, err := e.Host.Files.Mounts()
	for i := range mounts {
		m, access := &mounts[i], "rw"
		if m.Flags&unix.MNT_RDONLY != 0 {
			access = "ro"
		}
		table = fmt.Appendln(table, column(m.Mntfromname[:]), column(m.Mntonname[:]), column(m.Fstypename[:]), access)
	}
	return table, err
}

func mountPoint(e *binding.Env, path int64) (object.Object, error) {
	return text(e, func() (string, error) {
		store, err := e.Host.Files.StatFS(cString(e, path))
		return unix.ByteSliceToString(store.Mntonname[:]), err
	})
}
