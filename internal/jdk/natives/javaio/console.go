//go:build linux || darwin || windows

package javaio

import (
	"runtime"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerConsole(r *binding.Registry) {
	r.Class("java/io/Console").Bind("ttyStatus", "()I", binding.Func0(terminals))
	r.Class("java/io/Console").Bind("istty", "()Z", binding.Func0(func(e *binding.Env) (bool, error) {
		const both = 1<<fdtable.Stdin | 1<<fdtable.Stdout
		mask, err := terminals(e)
		return mask&both == both, err
	}))
	r.Class("java/io/Console").Of(known.JDK21).Bind("encoding", "()Ljava/lang/String;", binding.Func0(func(e *binding.Env) (object.Object, error) {
		if runtime.GOOS == "windows" { // the host speaks Unicode with a console
			return e.NewString("UTF-8")
		}
		return object.Object{}, nil // that of the locale
	}))
	r.Class("jdk/internal/io/JdkConsoleImpl").Bind("echo", "(Z)Z", binding.Func1(setEcho))
}

// terminals sets a bit for each standard stream that is a terminal.
func terminals(e *binding.Env) (mask int32, _ error) {
	for fd := fdtable.Stdin; fd <= fdtable.Stderr; fd++ {
		if e.Host.Descriptors.IsTerminal(fd) {
			mask |= 1 << fd
		}
	}
	return mask, nil
}

func setEcho(e *binding.Env, on bool) (bool, error) {
	wasOn, err := oscall.Call(e, func() (bool, error) { return e.Host.Descriptors.SetEcho(on) })
	return wasOn, oscall.IOException(err)
}
