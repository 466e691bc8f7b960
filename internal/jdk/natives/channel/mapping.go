//go:build linux || darwin || windows

package channel

import (
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerMappings(r *binding.Registry) {
	c := r.Class(fileDispatcher)
	c.Bind("allocationGranularity0", "()J", oscall.Constant(int64(offheap.Granularity())))
	c.Bind("map0", "("+fileDescriptor+"IJJZ)J", binding.Func5(mapFile))
	c.Bind("unmap0", "(JJ)I", binding.Func2(unmap))

	c = r.Class("java/nio/MappedMemoryUtils")
	c.Setup("registerNatives")
	c.Bind("isLoaded0", "(JJJ)Z", binding.Func3(isLoaded))
	c.Bind("load0", "(JJ)V", binding.Proc2(advise(posix.MADV_WILLNEED)))
	c.Bind("unload0", "(JJ)V", binding.Proc2(advise(posix.MADV_DONTNEED)))
	c.Bind("force0", "("+fileDescriptor+"JJ)V", binding.Proc3(forcePages))
}

func mapFile(e *binding.Env, descriptor object.Handle, mode int32, position, length int64, synchronous bool) (int64, error) {
	const readOnly, private = 0, 2
	x, flags := offheap.Mapping{Offset: position, Size: length, Writable: mode != readOnly, Private: mode == private}, 0
	if synchronous && synchronousMapping == 0 {
		return 0, throw.New(throw.IO, "map with mode MAP_SYNC unsupported")
	} else if synchronous {
		flags = synchronousMapping
	}
	fd := oscall.FD(descriptor.Get())
	address, err := oscall.Call(e, func() (host.Address, error) { return e.Host.Files.Map(fd, x, flags) })
	switch {
	case errors.Is(err, posix.ENOMEM): // the JDK collects garbage and tries again
		return 0, throw.New(throw.OutOfMemory, "Map failed")
	case synchronous && errors.Is(err, posix.EOPNOTSUPP):
		return 0, throw.New(throw.IO, "map with mode MAP_SYNC unsupported")
	}
	return int64(address), oscall.IOException(err)
}

func unmap(e *binding.Env, address, _ int64) (int32, error) {
	return 0, oscall.IOException(oscall.Do(e, func() error { return e.Host.Memory.Unmap(host.Address(address)) }))
}

func isLoaded(e *binding.Env, address, length, _ int64) (bool, error) {
	loaded, err := oscall.Call(e, func() (bool, error) { return e.Host.Memory.PagesResident(host.Address(address), length) })
	return loaded, oscall.IOException(err)
}

func advise(advice int) func(e *binding.Env, address, length int64) error {
	return func(e *binding.Env, address, length int64) error {
		return oscall.IOException(oscall.Do(e, func() error { return e.Host.Memory.AdvisePages(host.Address(address), length, advice) }))
	}
}

func forcePages(e *binding.Env, descriptor object.Handle, address, length int64) error {
	err := oscall.IOException(oscall.Do(e, func() error { return e.Host.Memory.SyncPages(host.Address(address), length) }))
	if err == nil && mappingNeedsFile {
		_, err = force(e, descriptor, false)
	}
	return err
}
