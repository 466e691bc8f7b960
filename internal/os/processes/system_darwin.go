package processes

import (
	"errors"
	"syscall"
	"time"
)

// What the POSIX files of this package need of macOS. It is not written yet.

const ownDescriptors = "/dev/fd"

type exitWatch struct{}

func (*exitWatch) attributes() *syscall.SysProcAttr { return nil }
func (*exitWatch) descriptor(PID) (int, error)      { return -1, errors.ErrUnsupported }
func (*Processes) readStatus(PID) (Status, error)   { return Status{}, errors.ErrUnsupported }
func exitStatus(PID, bool) (int, error)             { return 0, errors.ErrUnsupported }
func listAll() ([]PID, error)                       { return nil, errors.ErrUnsupported }
func readBootTime() time.Time                       { return time.Time{} }
func readOrigin(PID) Origin                         { return Origin{User: -1} }
func readEnvironment(PID) []byte                    { return nil }
