// Package private looks after the files that Bromo keeps for a user, and that hold or lead to machine code.
package private

import (
	"errors"
	"fmt"
	"io"
)

// LockFolder makes the caller a folder's only writer, until it closes the result. It does not wait.
func LockFolder(dir string) (io.Closer, error) {
	lock, err := openLock(dir)
	if err == nil && !TryLock(lock) {
		return nil, errors.Join(fmt.Errorf("another VM is writing in %s", dir), lock.Close())
	}
	return lock, err
}
