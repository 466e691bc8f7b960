package platform

// The natives of java.util.prefs answer with error numbers. Their texts are ASCII, in arrays that end with NUL.

import (
	"strings"

	"golang.org/x/sys/windows/registry"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/runtime/object"
)

type key = machine.RegistryKey

func registerPreferences(r *binding.Registry) {
	c := r.Class("java/util/prefs/WindowsPreferences")
	c.Bind("WindowsRegOpenKey", "(J[BI)[J", binding.Func3(func(e *binding.Env, parent int64, path object.Handle, access int32) (object.Object, error) {
		name := textIn(path)
		opened, err := oscall.Call(e, func() (key, error) { return e.Host.Machine.OpenKey(key(parent), name, uint32(access)) })
		return oscall.NewArray(e, int64(opened), int64(host.Errno(err)))
	}))
	c.Bind("WindowsRegCreateKeyEx", "(J[B)[J", binding.Func2(createKey))
	c.Bind("WindowsRegCloseKey", "(J)I", binding.Func1(func(e *binding.Env, k int64) (int32, error) { return outcome(e, key(k).Close) }))
	c.Bind("WindowsRegFlushKey", "(J)I", binding.Func1(func(e *binding.Env, k int64) (int32, error) { return outcome(e, key(k).Flush) }))
	c.Bind("WindowsRegDeleteKey", "(J[B)I", removal(key.RemoveKey))
	c.Bind("WindowsRegDeleteValue", "(J[B)I", removal(key.RemoveValue))
	c.Bind("WindowsRegSetValueEx", "(J[B[B)I", binding.Func3(func(e *binding.Env, k int64, name, value object.Handle) (int32, error) {
		entry, text := textIn(name), textIn(value)
		return outcome(e, func() error { return key(k).SetValue(entry, text) })
	}))
	c.Bind("WindowsRegQueryValueEx", "(J[B)[B", binding.Func2(func(e *binding.Env, k int64, name object.Handle) (object.Object, error) {
		entry := textIn(name)
		return terminated(e, func() (string, error) { return key(k).Value(entry) })
	}))
	c.Bind("WindowsRegQueryInfoKey", "(J)[J", binding.Func1(func(e *binding.Env, k int64) (object.Object, error) {
		info, err := oscall.Call(e, key(k).Measure)
		if err != nil {
			info = new(registry.KeyInfo)
		}
		return oscall.NewArray(e, int64(info.SubKeyCount), int64(host.Errno(err)), int64(info.ValueCount), int64(info.MaxSubKeyLen), int64(info.MaxValueNameLen))
	}))
	c.Bind("WindowsRegEnumKeyEx", "(JII)[B", nameAt(true))
	c.Bind("WindowsRegEnumValue", "(JII)[B", nameAt(false))
}

func textIn(array object.Handle) string {
	return strings.TrimSuffix(string(array.Get().Bytes()), "\x00")
}

func outcome(e *binding.Env, call func() error) (int32, error) {
	return int32(host.Errno(oscall.Do(e, call))), nil
}

// terminated answers a failure with null.
func terminated(e *binding.Env, read func() (string, error)) (object.Object, error) {
	text, err := oscall.Call(e, read)
	if found, err := oscall.Succeeded(err); !found {
		return object.Object{}, err
	}
	return e.NewBytes([]byte(text + "\x00"))
}

func createKey(e *binding.Env, parent int64, path object.Handle) (object.Object, error) {
	const isNew, wasThere = 1, 2
	name, disposition := textIn(path), int64(isNew)
	made, err := oscall.Call(e, func() (key, error) {
		made, existed, err := e.Host.Machine.CreateKey(key(parent), name)
		if existed {
			disposition = wasThere
		}
		return made, err
	})
	return oscall.NewArray(e, int64(made), int64(host.Errno(err)), disposition)
}

func removal(remove func(key, string) error) binding.Function {
	return binding.Func2(func(e *binding.Env, k int64, name object.Handle) (int32, error) {
		text := textIn(name)
		return outcome(e, func() error { return remove(key(k), text) })
	})
}

func nameAt(ofKey bool) binding.Function {
	return binding.Func3(func(e *binding.Env, k int64, index, _ int32) (object.Object, error) {
		return terminated(e, func() (string, error) { return key(k).NameAt(int(index), ofKey) })
	})
}
