//go:build linux

package javaio

import (
	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
)

func registerConsole(r *binding.Registry) {
	r.Class("java/io/Console").Bind("ttyStatus", "()I", binding.Func0(terminals))
	r.Class("java/io/Console").Bind("istty", "()Z", binding.Func0(func(e *binding.Env) (bool, error) {
		const both = 1<<host.StdinFD | 1<<host.StdoutFD
		mask, err := terminals(e)
		return mask&both == both, err
	}))
	r.Class("jdk/internal/io/JdkConsoleImpl").Bind("echo", "(Z)Z", binding.Func1(setEcho))
}

func terminalSettings(sys int) (*unix.Termios, error) { return unix.IoctlGetTermios(sys, unix.TCGETS) }

// terminals sets a bit for each standard stream that is a terminal.
func terminals(e *binding.Env) (mask int32, _ error) {
	for fd := host.StdinFD; fd <= host.StderrFD; fd++ {
		if _, err := host.With(e.Host, fd, terminalSettings); err == nil {
			mask |= 1 << fd
		}
	}
	return mask, nil
}

func setEcho(e *binding.Env, on bool) (bool, error) {
	wasOn, err := oscall.With(e, host.StdinFD, func(sys int) (bool, error) {
		settings, err := terminalSettings(sys)
		if err != nil {
			return false, err
		}
		wasOn := settings.Lflag&unix.ECHO != 0
		if settings.Lflag &^= unix.ECHO; on {
			settings.Lflag |= unix.ECHO
		}
		return wasOn, unix.IoctlSetTermios(sys, unix.TCSETS, settings)
	})
	return wasOn, oscall.IOException(err)
}
