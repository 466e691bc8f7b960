//go:build linux || darwin || windows

package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/os/sockets"
)

// WorkingDir stands for the VM's working directory where a method takes a directory and a path.
const WorkingDir = files.WorkingDir

// Errno returns the error number inside err: 0 for nil, and EIO if there is none.
func Errno(err error) syscall.Errno { return fdtable.Errno(err) }

// New returns a Host for one VM.
func New(c Config) (h *Host, err error) {
	guard := policy.Guard{Policy: c.Policy}
	h = &Host{Guard: guard, Machine: machine.New(guard, cmp.Or(c.Container, new(machine.Container))), env: slices.Clone(c.Env)}
	if c.Env == nil {
		h.env = os.Environ()
	}
	if h.Memory, err = offheap.New(c.Memory, guard); err != nil {
		return nil, fmt.Errorf("off-heap memory: %w", err)
	}
	if h.Descriptors, err = fdtable.New(fdtable.Streams{In: c.Stdin, Out: c.Stdout, Err: c.Stderr, Owned: c.OwnsProcess}, guard); err != nil {
		return nil, err
	}
	h.Files, err = files.New(files.Config{Dir: c.Dir, OwnsProcess: c.OwnsProcess, Builtin: c.Files, View: c.View}, h.Descriptors, h.Memory, guard)
	if err != nil {
		return nil, errors.Join(err, h.Files.Close(), h.Descriptors.CloseAll())
	}
	if c.View == nil {
		h.outputDir = h.Files.Dir()
	}
	h.Sockets = sockets.New(h.Descriptors, h.Files, c.Resolver, guard)
	h.Processes = processes.New(processes.Config{Env: h.env, Path: h.Getenv("PATH"), Keep: c.OwnsProcess}, h.Descriptors, h.Files, guard)
	return h, nil
}

// Stop makes every call that waits, now or later, fail. Memory stays valid, so threads can unwind.
func (h *Host) Stop() { h.Descriptors.Stop() }

// Close stops the Host, ends its children, closes its descriptors and unmaps the files that lie outside its Region.
// If Java code may still be reading such a file, call Stop, and Close once the threads have ended.
func (h *Host) Close() (err error) {
	h.Stop()
	h.closeOnce.Do(func() {
		h.Processes.Close()
		err = errors.Join(h.Files.Close(), h.Descriptors.CloseAll(), h.Memory.Close())
	})
	return err
}

// Save describes what the VM has open, or names something that another VM could not have.
func (h *Host) Save() (files.Saved, error) {
	if pid := h.Processes.AnyChild(); pid != 0 {
		return files.Saved{}, fmt.Errorf("child process %d is running", pid)
	}
	h.Memory.WipeFree()
	return h.Files.Save()
}

// Restore opens a snapshot's files in a new Host, whose Region has been given the snapshot's content.
func (h *Host) Restore(s *files.Saved) error {
	if err := h.Memory.Resume(); err != nil {
		return err
	}
	return h.Files.Restore(s)
}
