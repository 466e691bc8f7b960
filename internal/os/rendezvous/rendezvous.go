// Package rendezvous holds the places where the JDK's tools look for a VM: the socket through which they attach, and the
// file of performance counters. Both are named after the process, so only one of its VMs can have them.
package rendezvous

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"github.com/bromovm/bromo/internal/os/private"
)

// Supported is false on Windows, whose tools reach a VM by starting a thread inside HotSpot's library.
const Supported = runtime.GOOS != "windows"

// TempDir is where every tool looks, whatever the environment says.
const TempDir = "/tmp"

const countersPrefix = "hsperfdata_"

func socketPath() string { return fmt.Sprintf("%s/.java_pid%d", TempDir, os.Getpid()) }

// IsRequested reports whether a tool has left the file by which SIGQUIT means "listen", in dir or in TempDir.
func IsRequested(dir string) bool {
	for _, folder := range []string{dir, TempDir} {
		if info, err := os.Stat(fmt.Sprintf("%s/.attach_pid%d", folder, os.Getpid())); err == nil && isAdmitted(ownerOf(info)) {
			return true
		}
	}
	return false
}

// isAdmitted is true of the process's own user, and of root, who could read its memory anyway.
func isAdmitted(uid int) bool { return uid == os.Geteuid() || uid == 0 }

// Socket is the process's socket for tools.
type Socket struct{ listener *net.UnixListener }

// ErrTaken says that another VM of the process has the socket.
var ErrTaken = errors.New("another VM of this process accepts tools already")

// RemoveStaleSocket removes what a killed process of the same number has left. A tool would try that, and give up.
func RemoveStaleSocket() error {
	if _, err := os.Lstat(socketPath()); err != nil {
		return nil //nolint:nilerr // there is none
	}
	if c, err := net.Dial("unix", socketPath()); err == nil {
		return errors.Join(ErrTaken, c.Close())
	}
	return os.Remove(socketPath())
}

// Listen makes the socket. It has its permissions before it has the name that tools wait for.
func Listen() (*Socket, error) {
	if !Supported {
		return nil, fmt.Errorf("attaching on %s: %w", runtime.GOOS, errors.ErrUnsupported)
	}
	if err := RemoveStaleSocket(); err != nil {
		return nil, err
	}
	early := socketPath() + ".tmp"
	_ = os.Remove(early) // if that is another user's, listening fails
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: early, Net: "unix"})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chmod(early, 0o600), os.Chown(early, os.Geteuid(), os.Getegid()), os.Rename(early, socketPath())); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return &Socket{listener}, nil
}

// IsReachable reports whether the socket still has its name, which a cleaner of TempDir may have removed.
func (s *Socket) IsReachable() bool {
	_, err := os.Lstat(socketPath())
	return err == nil
}

// Accept waits for a tool of a user who is admitted.
func (s *Socket) Accept() (net.Conn, error) {
	for {
		c, err := s.listener.AcceptUnix()
		if err != nil {
			return nil, err
		}
		if uid, err := peerOf(c); err == nil && isAdmitted(uid) {
			return c, nil
		}
		_ = c.Close() // nothing was written
	}
}

// Close removes the socket.
func (s *Socket) Close() error {
	_ = os.Remove(socketPath()) // it may be gone
	return s.listener.Close()
}

// Counters is the process's file of performance counters.
type Counters struct {
	file *os.File
	path string
}

var countersFolder = sync.OnceValues(func() (string, error) {
	account, err := user.LookupId(strconv.Itoa(os.Geteuid()))
	if err != nil {
		return "", err
	}
	return filepath.Join(TempDir, countersPrefix+account.Username), nil
})

// Publish makes the file, and removes those of processes that were killed. Its lock tells others that it is in use,
// even from a container in which the number means nothing.
func Publish(content []byte) (*Counters, error) {
	dir, err := countersFolder()
	if err == nil {
		err = private.PrepareFolder(dir)
	}
	if err != nil {
		return nil, err
	}
	removeStaleCounters(dir)
	path := filepath.Join(dir, strconv.Itoa(os.Getpid()))
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	private.TryLock(file)
	c, page := &Counters{file, path}, os.Getpagesize()
	if err := errors.Join(c.Update(content), file.Truncate(int64((len(content)/page+1)*page))); err != nil { // tools map whole pages
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func removeStaleCounters(dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be removed
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid != os.Getpid() && isAlive(pid) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if file, err := os.OpenFile(path, os.O_RDONLY|private.NoWait, 0); err == nil {
			if private.TryLock(file) {
				_ = os.Remove(path) // another process may have been quicker
			}
			_ = file.Close() // nothing was written
		}
	}
}

// Update overwrites the content with one of the same layout.
func (c *Counters) Update(content []byte) error {
	_, err := c.file.WriteAt(content, 0)
	return err
}

// Close removes the file.
func (c *Counters) Close() error {
	_ = os.Remove(c.path) // it may be gone
	return c.file.Close()
}

// FindCounters returns the file of a process that is alive, or is empty.
func FindCounters(pid int) string {
	paths, _ := filepath.Glob(fmt.Sprintf("%s/%s*/%d", TempDir, countersPrefix, pid)) // the pattern is valid
	if len(paths) == 0 || !isAlive(pid) {
		return ""
	}
	return paths[0]
}
