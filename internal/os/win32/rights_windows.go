package win32

// Building security descriptors in memory of the caller's. Package windows can only read them, or build them in Go's heap.

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// InitDescriptor makes an empty security descriptor.
func InitDescriptor(at unsafe.Pointer) error {
	const revision = 1
	return Security.Do("InitializeSecurityDescriptor", uintptr(at), revision)
}

const aclRevision = 2

// InitACL makes an empty list of rights.
func InitACL(at unsafe.Pointer, size int32) error {
	return Security.Do("InitializeAcl", uintptr(at), uintptr(size), aclRevision)
}

// AddEntry allows or denies someone an access.
func AddEntry(acl unsafe.Pointer, allows bool, flags, access uint32, sid unsafe.Pointer) error {
	function := "AddAccessDeniedAceEx"
	if allows {
		function = "AddAccessAllowedAceEx"
	}
	return Security.Do(function, uintptr(acl), aclRevision, uintptr(flags), uintptr(access), uintptr(sid))
}

// Entry returns one of a list's.
func Entry(acl unsafe.Pointer, index uint32) (unsafe.Pointer, error) {
	var entry *windows.ACCESS_ALLOWED_ACE
	err := windows.GetAce((*windows.ACL)(acl), index, &entry)
	return unsafe.Pointer(entry), err
}
