package ffi

// The invocation interface: a JavaVM's functions, and those that libraries expect of libjvm.so.

import (
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
)

// status is a result of JNI.
type status int32

const (
	statusOK       status = 0
	statusError    status = -1
	statusDetached status = -2
	statusVersion  status = -3
	statusExists   status = -5
)

// javaVM is a JavaVM. It outlives its VM.
type javaVM struct {
	table  uintptr
	bridge atomic.Pointer[Bridge] // nil once the VM is closed
	// isDestroyed says that it is, or that its program has come to an end.
	isDestroyed atomic.Bool
}

func (p *processState) newJavaVM(b *Bridge) *javaVM {
	vm := &javaVM{table: addressOf(&p.vmTable)}
	vm.bridge.Store(b)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.vms = append(p.vms, vm)
	return vm
}

// versions are those of JNI, from the oldest.
func versions(jdk known.JDK) []int32 {
	all := []int32{0x10001, 0x10002, 0x10004, 0x10006, 0x10008, 9 << 16, 10 << 16, 19 << 16, 20 << 16, 21 << 16}
	if jdk > known.JDK21 {
		all = append(all, 24<<16)
	}
	return all
}

func isVersion(version int32) bool { return slices.Contains(versions(known.JDK25), version) }

func serveJavaVM(f *cabi.Frame) status {
	s := at[systemThread](f.Thread)
	switch f.Door {
	case doorGetCreatedJavaVMs:
		return createdJavaVMs(s, f.Integers[0], int32(f.Integers[1]), at[int32](f.Integers[2]))
	case doorCreateJavaVM: // only Go makes one
		var count int32
		if createdJavaVMs(s, 0, 0, &count); count == 0 {
			return statusError
		}
		return statusExists
	case doorGetDefaultArguments: // there are none, so it only checks the version
		if version := *at[int32](f.Integers[0]); !isVersion(version) || version == versions(known.JDK25)[0] {
			return statusError
		}
		return statusOK
	case doorDestroyJavaVM: // a VM is ended by whoever made it
		return statusError
	}
	vm, result := at[javaVM](f.Integers[0]), at[uintptr](f.Integers[1])
	x := s.find(vm)
	isAttached := x != nil && x.attachment.Load() != evicted && vm.bridge.Load() != nil && x.Env != nil
	switch {
	case f.Door == doorDetach:
		if b := vm.bridge.Load(); x != nil && !x.detach() || !isAttached && (b == nil || b.closed.Load()) {
			return statusError
		}
		return statusOK
	case f.Door == doorGetEnv && !isAttached:
		*result = 0
		return statusDetached
	case f.Door == doorGetEnv && !isVersion(int32(f.Integers[2])):
		*result = 0
		return statusVersion
	case !isAttached:
		if x = vm.attach(at[attachArguments](f.Integers[2]), f.Door == doorAttachAsDaemon); x == nil {
			return statusError
		}
	}
	*result = addressOf(x)
	return statusOK
}

// attachArguments is JavaVMAttachArgs.
type attachArguments struct {
	version int32
	name    uintptr
	group   uint64
}

// attach returns nil if the VM takes no more threads.
func (vm *javaVM) attach(arguments *attachArguments, daemon bool) *env {
	b := vm.bridge.Load()
	if b == nil {
		return nil
	}
	if arguments == nil || !isVersion(arguments.version) {
		arguments = new(attachArguments)
	}
	x, err := b.attach(mutf8.ToUTF8(cString(arguments.name)), daemon)
	if err != nil {
		return nil
	}
	if group := x.object(arguments.group); !group.IsNull() {
		x.Self().Get().Object(x.Globals.Offsets.ThreadHolder).SetField(known.FieldHolderGroup, group)
	}
	x.leave()
	return x
}

// createdJavaVMs gives only the calling thread's own VM if it has one, since a library expects there to be only one.
func createdJavaVMs(s *systemThread, buffer uint64, room int32, count *int32) status {
	process.mu.Lock()
	defer process.mu.Unlock()
	var all []uintptr
	for _, vm := range process.vms {
		if vm.isDestroyed.Load() {
			continue
		}
		if x := s.find(vm); x != nil && x.Env != nil {
			all = []uintptr{addressOf(vm)}
			break
		}
		all = append(all, addressOf(vm))
	}
	if buffer != 0 {
		copy(sliceAt[uintptr](buffer, int(max(room, 0))), all)
	}
	if count != nil {
		*count = int32(len(all))
	}
	return statusOK
}
