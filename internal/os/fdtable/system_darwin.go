package fdtable

// What macOS must supply. It is not written yet: newQueue fails, so no Table is ever made.

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	queuedRequest            = 0x4004667f // FIONREAD
	getTerminal, setTerminal = unix.TIOCGETA, unix.TIOCSETA
)

// NewPipe is documented for Linux.
func NewPipe() ([2]int, error) { return [2]int{}, errors.ErrUnsupported }

func isMemoryDevice(*unix.Stat_t) bool { return false }

func writeWithoutWaiting(int, []byte) (n int, ok bool) { return 0, false }

// queue would be a kqueue.
type queue int

func newQueue() (queue, error)           { return -1, errors.ErrUnsupported }
func (queue) arm(int, int16, bool) error { return errors.ErrUnsupported }
func (queue) disarm(int)                 {}
func (queue) take(*[mostFired]int) int   { return 0 }
