package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Host is one VM's share of the operating system. Its methods may be called from any goroutine.
type Host struct {
	dir            string
	workdir        *descriptor
	env            []string
	files          Files
	stdout, stderr *descriptor // the VM's own hold on the streams, which Java may close
	ownsStreams    bool
	limits         func() Limits
	bootTime       func() time.Time

	memory   memory
	table    table
	poller   poller
	children children

	stopped   chan struct{}
	stopOnce  sync.Once
	closeOnce sync.Once
}

// New returns a Host for one VM.
func New(cfg Config) (*Host, error) {
	h := &Host{
		env:      slices.Clone(cfg.Env),
		files:    cfg.Files,
		limits:   sync.OnceValue(readLimits),
		bootTime: sync.OnceValue(readBootTime),
		stopped:  make(chan struct{}),
	}
	if cfg.Env == nil {
		h.env = os.Environ()
	}
	h.children.keep, h.ownsStreams = cfg.KeepChildren, cfg.OwnsStreams
	if err := h.memory.init(cfg.Memory); err != nil {
		return nil, fmt.Errorf("off-heap memory: %w", err)
	}
	if err := h.enter(cfg.Dir); err != nil {
		return nil, fmt.Errorf("working directory %q: %w", cfg.Dir, err)
	}
	if err := h.openStandardStreams(cfg); err != nil {
		return nil, errors.Join(fmt.Errorf("standard streams: %w", err), h.Close())
	}
	return h, nil
}

func (h *Host) enter(dir string) error {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if h.dir, err = filepath.EvalSymlinks(abs); err != nil {
		return err
	}
	sys, err := unix.Open(h.dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	h.workdir = newDescriptor(sys, kindFile)
	h.workdir.path = h.dir
	return nil
}

// Stop makes every call that waits, now or later, return ErrCanceled. Memory stays valid, so threads can unwind.
func (h *Host) Stop() {
	h.stopOnce.Do(func() { close(h.stopped) })
}

// Close stops the Host, ends its children, closes its descriptors and unmaps the files that lie outside its Region.
// If Java code may still be reading such a file, call Stop, and Close once the threads have ended.
func (h *Host) Close() (err error) {
	h.Stop()
	h.closeOnce.Do(func() {
		h.closeChildren()
		for _, d := range append(h.table.drain(), h.stdout, h.stderr, h.workdir) {
			if d != nil {
				err = errors.Join(err, h.release(d))
			}
		}
		err = errors.Join(err, h.poller.close(), h.memory.unmapOutside())
	})
	return err
}

// Stdout is the configured standard output, for the VM's own messages.
func (h *Host) Stdout() io.Writer { return messageWriter{h, h.stdout} }

// Stderr is the configured standard error, for the VM's own messages.
func (h *Host) Stderr() io.Writer { return messageWriter{h, h.stderr} }

// Dir is the VM's working directory: absolute, and free of symbolic links.
func (h *Host) Dir() string { return h.dir }

// Environ returns the VM's environment as "name=value" strings.
func (h *Host) Environ() []string { return slices.Clone(h.env) }

// Getenv returns a variable of the VM's environment, or "". As in os/exec, the last of several entries counts.
func (h *Host) Getenv(name string) string {
	for _, entry := range slices.Backward(h.env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

// Message words an error as the C library does, which is what the JDK's exceptions quote.
func Message(err error) string {
	errno, ok := errors.AsType[unix.Errno](err)
	if !ok {
		return err.Error()
	}
	text := errno.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}

// Errno returns the error number inside err: 0 for nil, and EIO if there is none.
func Errno(err error) unix.Errno {
	if err == nil {
		return 0
	}
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return unix.EIO
}

// restart repeats a system call that one of the Go runtime's signals interrupted.
func restart[T any](call func() (T, error)) (T, error) {
	for {
		if result, err := call(); !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}
