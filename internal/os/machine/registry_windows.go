package machine

import (
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// RegistryKey is an open key, or one of the roots. The JDK's preferences hold one only during a call.
type RegistryKey int64

func (k RegistryKey) key() registry.Key { return registry.Key(k) }

// OpenKey opens one below another.
func (m *Machine) OpenKey(parent RegistryKey, path string, access uint32) (RegistryKey, error) {
	if m.guard.Check(policy.ControlVM, "the registry") != nil {
		return 0, windows.ERROR_ACCESS_DENIED
	}
	key, err := registry.OpenKey(parent.key(), path, access)
	return RegistryKey(key), err
}

// CreateKey opens one for reading, which it makes if need be.
func (m *Machine) CreateKey(parent RegistryKey, path string) (_ RegistryKey, existed bool, _ error) {
	if m.guard.Check(policy.ControlVM, "the registry") != nil {
		return 0, false, windows.ERROR_ACCESS_DENIED
	}
	key, existed, err := registry.CreateKey(parent.key(), path, registry.READ)
	return RegistryKey(key), existed, err
}

// Close lets go of the key.
func (k RegistryKey) Close() error { return k.key().Close() }

// Flush writes it to the disk.
func (k RegistryKey) Flush() error {
	if errno, _ := win32.Security.Call("RegFlushKey", uintptr(k)); uint32(errno) != 0 {
		return windows.Errno(uint32(errno))
	}
	return nil
}

// Value reads a text.
func (k RegistryKey) Value(name string) (string, error) {
	value, _, err := k.key().GetStringValue(name)
	return value, err
}

// SetValue writes one.
func (k RegistryKey) SetValue(name, value string) error { return k.key().SetStringValue(name, value) }

// RemoveValue removes one.
func (k RegistryKey) RemoveValue(name string) error { return k.key().DeleteValue(name) }

// RemoveKey removes a key below this one.
func (k RegistryKey) RemoveKey(name string) error { return registry.DeleteKey(k.key(), name) }

// NameAt returns that of a key below this one, or else of a value.
func (k RegistryKey) NameAt(index int, ofKey bool) (string, error) {
	const longest = 1 << 14
	function, name := "RegEnumValueW", make([]uint16, longest)
	if ofKey {
		function = "RegEnumKeyExW"
	}
	if errno, _ := win32.Security.Call(function, uintptr(k), uintptr(index), uintptr(win32.Data(name)), uintptr(unsafe.Pointer(new(uint32(longest)))), 0, 0, 0, 0); uint32(errno) != 0 {
		return "", windows.Errno(uint32(errno))
	}
	return windows.UTF16ToString(name), nil
}

// Measure counts the keys below this one and its values, and gives the length of the longest name of each kind.
func (k RegistryKey) Measure() (*registry.KeyInfo, error) { return k.key().Stat() }
