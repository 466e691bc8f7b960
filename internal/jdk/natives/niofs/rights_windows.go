package niofs

// Owners and lists of access rights. Pointers that the system stores in these structures are real ones, which Java only
// gets through the natives here.

import (
	"cmp"
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/os/win32"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerRights(c binding.Binder) {
	c.Bind("GetFileSecurity0", "(JIJI)I", binding.Func4(func(e *binding.Env, path int64, parts int32, into int64, size int32) (int32, error) {
		needed, err := call(e, func() (int, error) {
			return e.Host.Files.Security(wide(e, path), uint32(parts), oscall.Memory(e, into, size))
		})
		return int32(needed), err
	}))
	c.Bind("SetFileSecurity0", "(JIJ)V", binding.Proc3(func(e *binding.Env, path int64, parts int32, descriptor int64) error {
		return do(e, func() error { return e.Host.Files.SetSecurity(wide(e, path), uint32(parts), pointer(e, descriptor)) })
	}))
	c.Bind("InitializeSecurityDescriptor", "(J)V", binding.Proc1(func(e *binding.Env, descriptor int64) error {
		return failure(e, win32.InitDescriptor(pointer(e, descriptor)))
	}))
	c.Bind("GetSecurityDescriptorOwner", "(J)J", binding.Func1(func(e *binding.Env, descriptor int64) (int64, error) {
		owner, _, err := at[windows.SECURITY_DESCRIPTOR](e, descriptor).Owner()
		return addressOf(e, unsafe.Pointer(owner)), failure(e, err)
	}))
	c.Bind("SetSecurityDescriptorOwner", "(JJ)V", binding.Proc2(func(e *binding.Env, descriptor, owner int64) error {
		return failure(e, at[windows.SECURITY_DESCRIPTOR](e, descriptor).SetOwner(at[windows.SID](e, owner), false))
	}))
	c.Bind("GetSecurityDescriptorDacl", "(J)J", binding.Func1(func(e *binding.Env, descriptor int64) (int64, error) {
		list, _, err := at[windows.SECURITY_DESCRIPTOR](e, descriptor).DACL()
		if errors.Is(err, windows.ERROR_OBJECT_NOT_FOUND) {
			return 0, nil
		}
		return addressOf(e, unsafe.Pointer(list)), failure(e, err)
	}))
	c.Bind("SetSecurityDescriptorDacl", "(JJ)V", binding.Proc2(func(e *binding.Env, descriptor, list int64) error {
		return failure(e, at[windows.SECURITY_DESCRIPTOR](e, descriptor).SetDACL(at[windows.ACL](e, list), true, false))
	}))
	c.Bind("InitializeAcl", "(JI)V", binding.Proc2(func(e *binding.Env, list int64, size int32) error {
		return failure(e, win32.InitACL(pointer(e, list), size))
	}))
	c.Bind("GetAclInformation0", "(JL"+dispatcher+"$AclInformation;)V", binding.Proc2(func(e *binding.Env, list int64, into object.Handle) error {
		object.SetField(into.Get(), known.ACLInformationAceCount, int32(at[windows.ACL](e, list).AceCount))
		return nil
	}))
	c.Bind("GetAce", "(JI)J", binding.Func2(func(e *binding.Env, list int64, index int32) (int64, error) {
		entry, err := win32.Entry(pointer(e, list), uint32(index))
		return addressOf(e, entry), failure(e, err)
	}))
	c.Bind("AddAccessAllowedAceEx", "(JIIJ)V", addEntry(true))
	c.Bind("AddAccessDeniedAceEx", "(JIIJ)V", addEntry(false))

	c.Bind("LookupAccountSid0", "(JL"+dispatcher+"$Account;)V", binding.Proc2(describeAccount))
	c.Bind("LookupAccountName0", "(JJI)I", binding.Func3(func(e *binding.Env, name, into int64, size int32) (int32, error) {
		sid, err := call(e, func() ([]byte, error) { return e.Host.Machine.SIDNamed(wide(e, name)) })
		copy(oscall.Memory(e, into, size), sid)
		return int32(len(sid)), err
	}))
	c.Bind("GetLengthSid", "(J)I", binding.Func1(func(e *binding.Env, sid int64) (int32, error) { return int32(at[windows.SID](e, sid).Len()), nil }))
	c.Bind("ConvertSidToStringSid", "(J)"+aString, binding.Func1(func(e *binding.Env, sid int64) (object.Object, error) {
		return e.NewString(at[windows.SID](e, sid).String())
	}))
	c.Bind("ConvertStringSidToSid0", "(J)J", binding.Func1(parseSID))
	c.Bind("LocalFree", "(J)V", binding.Proc1(func(e *binding.Env, address int64) error {
		e.Host.Memory.Free(host.Address(address))
		return nil
	}))
}

func addressOf(e *binding.Env, p unsafe.Pointer) int64 {
	if p == nil {
		return 0
	}
	return int64(e.Host.Memory.AddressOf(p))
}

func addEntry(allows bool) binding.Function {
	return binding.Proc4(func(e *binding.Env, list int64, flags, access int32, sid int64) error {
		return failure(e, win32.AddEntry(pointer(e, list), allows, uint32(flags), uint32(access), pointer(e, sid)))
	})
}

func describeAccount(e *binding.Env, sid int64, into object.Handle) error {
	who, err := call(e, func() (machine.Principal, error) { return e.Host.Machine.PrincipalOf(at[windows.SID](e, sid)) })
	if err != nil {
		return err
	}
	object.SetField(into.Get(), known.AccountUse, int32(who.Kind))
	return cmp.Or(oscall.SetText(e, into, known.AccountName, who.Name), oscall.SetText(e, into, known.AccountDomain, who.Domain))
}

func parseSID(e *binding.Env, name int64) (int64, error) {
	sid, err := e.Host.Machine.ParseSID(wide(e, name))
	if err != nil {
		return 0, failure(e, err)
	}
	address := e.Host.Memory.Allocate(int64(len(sid)))
	if address == 0 {
		return 0, throw.Bare(throw.OutOfMemory)
	}
	copy(e.Host.Memory.Bytes(address, len(sid)), sid)
	return int64(address), nil
}

// registerTokens lets the JDK check the process's access to a file, but not take on a privilege, as it tries to before it
// gives a file away: that would hold for a thread of the system, and a Java thread has none of its own. The JDK goes on
// without, and the system refuses what needs it. One number stands for every token, so a snapshot may keep it.
func registerTokens(c binding.Binder) {
	const process, thread, token int64 = -1, -2, -4
	refuse := func(e *binding.Env) error { return failure(e, windows.ERROR_PRIVILEGE_NOT_HELD) }
	theToken := binding.Func2(func(*binding.Env, int64, int32) (int64, error) { return token, nil })
	c.Bind("GetCurrentProcess", "()J", oscall.Constant(process))
	c.Bind("GetCurrentThread", "()J", oscall.Constant(thread))
	c.Bind("OpenProcessToken", "(JI)J", theToken)
	c.Bind("DuplicateTokenEx", "(JI)J", theToken)
	c.Bind("OpenThreadToken", "(JIZ)J", binding.Func3(func(*binding.Env, int64, int32, bool) (int64, error) { return 0, nil }))
	c.Bind("LookupPrivilegeValue0", "(J)J", binding.Func1(func(*binding.Env, int64) (int64, error) { return 0, nil }))
	c.Bind("SetThreadToken", "(JJ)V", binding.Proc2(func(e *binding.Env, _, _ int64) error { return refuse(e) }))
	c.Bind("AdjustTokenPrivileges", "(JJI)V", binding.Proc3(func(e *binding.Env, _, _ int64, _ int32) error { return refuse(e) }))
	c.Bind("AccessCheck", "(JJIIIII)Z", binding.Func7(func(e *binding.Env, _, descriptor int64, access, read, write, execute, all int32) (bool, error) {
		meaning := files.Rights{uint32(read), uint32(write), uint32(execute), uint32(all)}
		return call(e, func() (bool, error) { return e.Host.Files.Allows(pointer(e, descriptor), uint32(access), meaning) })
	}))
}
