package machine

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// findAccount knows only the process's own, by the number that Go gives it: accounts have none here.
func findAccount(db Database, column int, key string) (a Account, found bool) {
	if db != Users || column != idColumn || key != "-1" {
		return Account{}, false
	}
	var name [257]uint16
	size := uint32(len(name))
	err := win32.Security.Do("GetUserNameW", uintptr(unsafe.Pointer(&name)), uintptr(unsafe.Pointer(&size)))
	a.ID, a.Name = -1, windows.UTF16ToString(name[:])
	a.Home, _ = windows.GetCurrentProcessToken().GetUserProfileDirectory() // a service may have none
	return a, err == nil
}

// Principal is an account, a group or anything else that has a SID.
type Principal struct {
	Name, Domain string
	Kind         uint32 // a SID_NAME_USE
}

// PrincipalOf looks a SID up.
func (m *Machine) PrincipalOf(sid *windows.SID) (p Principal, err error) {
	if err = m.guard.Check(policy.InspectMachine, "accounts"); err == nil {
		p.Name, p.Domain, p.Kind, err = sid.LookupAccount("")
	}
	return p, err
}

// SIDNamed returns the bytes of an account's SID.
func (m *Machine) SIDNamed(name string) ([]byte, error) {
	if err := m.guard.Check(policy.InspectMachine, "accounts"); err != nil {
		return nil, err
	}
	sid, _, _, err := windows.LookupSID("", name)
	return bytesOf(sid, err)
}

// ParseSID returns the bytes of one such as "S-1-5-18".
func (*Machine) ParseSID(text string) ([]byte, error) { return bytesOf(windows.StringToSid(text)) }

func bytesOf(sid *windows.SID, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(sid)), sid.Len()), nil
}
