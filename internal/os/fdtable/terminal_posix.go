//go:build linux || darwin

package fdtable

import (
	"golang.org/x/sys/unix"
)

func terminalSettings(sys int) (*unix.Termios, error) { return unix.IoctlGetTermios(sys, getTerminal) }

// IsTerminal reports whether a descriptor is one.
func (t *Table) IsTerminal(fd FD) bool {
	_, err := With(t, fd, terminalSettings)
	return err == nil
}

// SetEcho chooses whether the terminal on standard input shows what is typed.
func (t *Table) SetEcho(on bool) (wasOn bool, err error) {
	return With(t, Stdin, func(sys int) (bool, error) {
		settings, err := terminalSettings(sys)
		if err != nil {
			return false, err
		}
		wasOn := settings.Lflag&unix.ECHO != 0
		settings.Lflag &^= unix.ECHO
		if on {
			settings.Lflag |= unix.ECHO
		}
		return wasOn, unix.IoctlSetTermios(sys, setTerminal, settings)
	})
}
