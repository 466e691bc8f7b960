package files

// Owners and access rights. The JDK builds and reads the system's own structures in off-heap memory.

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// Security is GetFileSecurity. It returns the size of the descriptor, which may be too much for the buffer.
func (f *Files) Security(name string, parts uint32, into []byte) (int, error) {
	var size uint32
	err := f.visit(name, policy.ReadFile, func(p place) error {
		if p.path != nil {
			return win32.Security.Do("GetFileSecurityW", uintptr(unsafe.Pointer(p.path)), uintptr(parts), uintptr(win32.Data(into)), uintptr(len(into)), uintptr(unsafe.Pointer(&size)))
		}
		if _, err := p.stat(true); err != nil {
			return err
		}
		readable, err := windows.SecurityDescriptorFromString("O:SYG:SYD:(A;;FRFX;;;WD)")
		if err == nil {
			size = readable.Length()
			copy(into, unsafe.Slice((*byte)(unsafe.Pointer(readable)), size))
		}
		return err
	})
	if errors.Is(err, windows.ERROR_INSUFFICIENT_BUFFER) {
		err = nil
	}
	return int(size), err
}

// SetSecurity is SetFileSecurity.
func (f *Files) SetSecurity(name string, parts uint32, descriptor unsafe.Pointer) error {
	return f.onDisk(name, policy.MakeSpecial, func(path *uint16) error {
		return win32.Security.Do("SetFileSecurityW", uintptr(unsafe.Pointer(path)), uintptr(parts), uintptr(descriptor))
	})
}

// Rights says what the generic rights to read, write, execute and do anything mean for a file.
type Rights [4]uint32

// Allows reports whether a security descriptor gives the process an access.
func (*Files) Allows(descriptor unsafe.Pointer, access uint32, meaning Rights) (bool, error) {
	var own, token windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_DUPLICATE, &own); err != nil {
		return false, err
	}
	defer own.Close()
	if err := windows.DuplicateTokenEx(own, windows.TOKEN_QUERY, nil, windows.SecurityImpersonation, windows.TokenImpersonation, &token); err != nil {
		return false, err
	}
	defer token.Close()
	var privileges [64]uint32
	var granted, allowed uint32
	size := uint32(unsafe.Sizeof(privileges))
	_, _ = win32.Security.Call("MapGenericMask", uintptr(unsafe.Pointer(&access)), uintptr(unsafe.Pointer(&meaning))) // it has no result
	err := win32.Security.Do("AccessCheck", uintptr(descriptor), uintptr(token), uintptr(access), uintptr(unsafe.Pointer(&meaning)),
		uintptr(unsafe.Pointer(&privileges)), uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&granted)), uintptr(unsafe.Pointer(&allowed)))
	return allowed != 0, err
}
