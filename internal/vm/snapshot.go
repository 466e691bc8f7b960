package vm

// A snapshot is the VM's range, and a state for what the VM keeps outside it. save.go takes one, and restore.go
// starts a VM from it. docs/snapshots.md is the guide.

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
	"github.com/bromovm/bromo/internal/vm/snapshot"
	"github.com/bromovm/bromo/internal/vm/sources"
)

// Snapshot is a saved VM, from which any number can start. They share it, and none changes it.
type Snapshot struct {
	*snapshot.File
	state state
}

type state struct {
	JavaHome           string
	Frozen             cmdline.Frozen
	MaxHeap, StackSize uint64 // as the options gave them
	// BootOnly says that the application loader has loaded nothing, and can take any class path.
	BootOnly    bool
	Jars        *sources.Record // that its dormant classes came from, if it is an application's
	Anticipated Anticipated
	ClassPath   []string // absolute
	ModulePath  []string // likewise
	Bundle      string
	Stamps      []host.Stamp // of the Host's own Files among the class path
	Sources     sources.Record
	Files       map[string]savedFile
	HadSignals  bool
	// ClassPathGiven says that the class path is not just the working directory.
	ClassPathGiven bool
	// Unsafety names what keeps a sandbox from trusting the heap, if anything does.
	Unsafety string

	Stubs        *stubs.Stubs
	Interpreter  interp.Saved
	Broker       snapshot.Deferred[jit.Saved]
	Host         files.Saved
	Natives      []binding.Kept
	Bias, Image  host.Address
	ImageSize    int64
	Classes      int64
	Clock        int64
	Patches      renew.Patches
	Surroundings *renew.Surroundings

	Threads          thread.SavedWorld
	ReferenceHandler thread.ID
	Main             object.Cell
	Objects          map[string]object.Cell
}

type savedFile struct {
	Data []byte
	Sum  uint32
}

// NewFile makes one of a Host's Files that snapshots carry with them.
func NewFile(data []byte) *host.File { return &host.File{Data: data, Sum: crc32.ChecksumIEEE(data)} }

// ErrSnapshot marks an error that is about a snapshot, and not about the VM that was to start from it.
var ErrSnapshot = errors.New("cannot use the snapshot")

// Unusable wraps ErrSnapshot.
func Unusable(name string, reason error) error {
	return fmt.Errorf("%w %s: %w", ErrSnapshot, name, reason)
}

// OpenSnapshot checks as much of a file as is quick. Verify checks the rest.
func OpenSnapshot(path string) (*Snapshot, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|private.NoWait, 0)
	if err != nil {
		return nil, Unusable(path, errors.Unwrap(err))
	}
	return readSnapshot(file)
}

// readSnapshot takes over the file.
func readSnapshot(file *os.File) (_ *Snapshot, err error) {
	s := new(Snapshot)
	if s.File, err = snapshot.Read(file, &s.state); err != nil {
		return nil, errors.Join(Unusable(file.Name(), err), file.Close())
	}
	return s, nil
}

// JavaHome is the JDK that it was taken with.
func (s *Snapshot) JavaHome() string { return s.state.JavaHome }

// InMemory returns a copy that no change of the file can reach.
func (s *Snapshot) InMemory() (*Snapshot, error) {
	copied, err := s.File.InMemory()
	if err != nil {
		return nil, Unusable(s.Name(), err)
	}
	return &Snapshot{copied, s.state}, nil
}

// Verify checks the whole content.
func (s *Snapshot) Verify() error {
	if err := s.File.Verify(); err != nil {
		return Unusable(s.Name(), err)
	}
	return nil
}

// CheckInputs fails if a file on the disk that the snapshot needs has changed. Starting a VM checks that too.
func (s *Snapshot) CheckInputs() error {
	for _, stamp := range s.state.Host.Stamps() {
		if !host.IsMounted(stamp.Path) {
			if err := stamp.CheckOnDisk(); err != nil {
				return Unusable(s.Name(), err)
			}
		}
	}
	if err := s.state.Sources.Check(); err != nil {
		return Unusable(s.Name(), err)
	}
	return nil
}

// NoSignals are the Signals of a VM that runs to be saved: its handlers are noted, for the VMs that start from it.
type NoSignals struct{}

// Handle implements native.Signals.
func (NoSignals) Handle(int, func()) {}

// Ignore implements native.Signals.
func (NoSignals) Ignore(int) {}

// Raise implements native.Signals.
func (NoSignals) Raise(int) error { return errors.ErrUnsupported }
