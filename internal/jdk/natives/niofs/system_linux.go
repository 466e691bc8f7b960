package niofs

import (
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What only Linux's class library has.

func registerOwn(r *binding.Registry) {
	c := r.Class("sun/nio/fs/LinuxNativeDispatcher")
	c.Setup("init")
	c.Bind("setmntent0", "(JJ)J", binding.Func2(func(e *binding.Env, path, _ int64) (int64, error) {
		return openMounts(e, func() ([]byte, error) { return e.Host.Files.ReadFile(cString(e, path)) })
	}))
	c.Bind("getmntent0", "(JLsun/nio/fs/UnixMountEntry;JI)I", binding.Func4(func(e *binding.Env, table int64, entry object.Handle, _ int64, _ int32) (int32, error) {
		return nextMount(e, table, entry)
	}))
	c.Bind("endmntent", "(J)V", binding.Proc1(closeMounts))
	c.Bind("posix_fadvise", "(IJJI)I", binding.Func4(advise))
	c.Bind("directCopy0", "(IIJ)I", binding.Func3(copyInKernel))
	registerWatching(r)
}

func advise(e *binding.Env, fd int32, offset, length int64, advice int32) (int32, error) {
	err := oscall.Do(e, func() error { return e.Host.Files.Advise(host.FD(fd), offset, length, int(advice)) })
	return int32(host.Errno(err)), nil
}

func copyInKernel(e *binding.Env, to, from int32, cancelFlag int64) (int32, error) {
	const piece = 16 << 20
	started := false
	err := copyPieces(e, cancelFlag, func() (int, error) {
		n, err := e.Host.Files.CopyRange(host.FD(to), nil, host.FD(from), piece)
		started = started || n > 0
		return n, err
	})
	// Some kernels copy nothing from a file such as those in /sys, and report no error.
	if !started && (err == nil || errors.Is(err, errors.ErrUnsupported)) {
		return oscall.UnsupportedCase, nil
	}
	return 0, exception(e, err)
}
