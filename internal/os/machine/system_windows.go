package machine

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/bromovm/bromo/internal/os/win32"
)

// Memory is the system's MEMORYSTATUSEX.
type Memory struct {
	size, _                 uint32
	Total, Free             int64
	CommitLimit, CommitFree int64
	_                       [3]int64
}

// Memory describes the machine's.
func (*Machine) Memory() Memory {
	m := Memory{size: uint32(unsafe.Sizeof(Memory{}))}
	_ = win32.Kernel.Do("GlobalMemoryStatusEx", uintptr(unsafe.Pointer(&m))) // fails only for a wrong size
	return m
}

// TotalMemory is documented for Linux.
func (m *Machine) TotalMemory() (memory, swap int64) {
	status := m.Memory()
	return status.Total, max(status.CommitLimit-status.Total, 0)
}

// CommittedMemory is how much of the system's limit the process takes.
func (*Machine) CommittedMemory() (int64, error) {
	var counters struct {
		_         [7]int64
		committed int64
		_         int64
	}
	err := win32.Kernel.Do("K32GetProcessMemoryInfo", uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return counters.committed, err
}

func allowedProcessors() int { return runtime.NumCPU() }

func readKernelFile(string) ([]byte, error) { return nil, fs.ErrNotExist }

// tick is the unit of a FILETIME.
const tick = 100 * time.Nanosecond

// CPUTime is documented for POSIX.
func (*Machine) CPUTime() time.Duration {
	var times [4]windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &times[0], &times[1], &times[2], &times[3]) // a process may ask about itself
	return win32.Duration(times[2]) + win32.Duration(times[3])
}

// SystemTimes returns how long all processors together have been busy, and have been there.
func (*Machine) SystemTimes() (busy, total time.Duration) {
	var idle, kernel, user time.Duration
	_ = win32.Kernel.Do("GetSystemTimes", uintptr(unsafe.Pointer(&idle)), uintptr(unsafe.Pointer(&kernel)), uintptr(unsafe.Pointer(&user))) // they then stay unknown
	return (kernel + user - idle) * tick, (kernel + user) * tick
}

// DescriptorLimit returns how many descriptors the process may have open.
func (*Machine) DescriptorLimit() (int, error) { return math.MaxInt32, nil }

// Release returns the version of Windows, which is 10.0 for all that Bromo runs on.
func (*Machine) Release() string {
	v := windows.RtlGetVersion()
	return fmt.Sprintf("%d.%d", v.MajorVersion, v.MinorVersion)
}

// Product returns the name under which this Windows was sold. Only the number of its build tells.
func (*Machine) Product() string {
	const workstation = 1
	switch v := windows.RtlGetVersion(); {
	case v.ProductType == workstation && v.BuildNumber >= 22000:
		return "Windows 11"
	case v.ProductType == workstation:
		return "Windows 10"
	case v.BuildNumber >= 26100:
		return "Windows Server 2025"
	case v.BuildNumber >= 20348:
		return "Windows Server 2022"
	case v.BuildNumber >= 17763:
		return "Windows Server 2019"
	default:
		return "Windows Server 2016"
	}
}

// TempDir returns the user's folder for temporary files.
func (*Machine) TempDir() string {
	dir, _ := win32.Text(func(buffer *uint16, size uint32) (uint32, error) { return windows.GetTempPath(size, buffer) }) // it has a last resort
	return dir
}

// Folders returns that of Windows, and that of its libraries.
func (*Machine) Folders() (root, libraries string) {
	root, _ = windows.GetWindowsDirectory() // neither can fail
	libraries, _ = windows.GetSystemDirectory()
	return root, libraries
}

// Locales returns the user's language, and the locale of their numbers and dates, as tags such as "sr-Latn-RS".
func (*Machine) Locales() (display, format string) {
	var name [85]uint16                                                                                 // LOCALE_NAME_MAX_LENGTH
	_ = win32.Kernel.Do("GetUserDefaultLocaleName", uintptr(unsafe.Pointer(&name)), uintptr(len(name))) // it then stays empty
	format = cmp.Or(windows.UTF16ToString(name[:]), "en-US")
	if languages, _ := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME); len(languages) > 0 {
		return languages[0], format
	}
	return format, format
}

// CodePage is that of programs that do not use Unicode.
func (*Machine) CodePage() int { return int(windows.GetACP()) }

// TimeZone returns the system's name for its zone and the user's region, by which the JDK's table finds Java's name.
// The name is empty if the user has turned daylight saving off.
func (m *Machine) TimeZone() (name, region string) {
	if !m.mayTell("the time zone") {
		return "", ""
	}
	var zone struct {
		_           windows.Timezoneinformation
		key         [128]uint16
		staysWinter bool
	}
	var code [8]uint16
	_, _ = win32.Kernel.Call("GetDynamicTimeZoneInformation", uintptr(unsafe.Pointer(&zone))) // each stays empty if it is unknown
	_, _ = win32.Kernel.Call("GetUserDefaultGeoName", uintptr(unsafe.Pointer(&code)), uintptr(len(code)))
	if zone.staysWinter {
		return "", ""
	}
	return windows.UTF16ToString(zone.key[:]), windows.UTF16ToString(code[:])
}

// ZoneOffset is how far the system's clock is ahead of UTC now.
func (m *Machine) ZoneOffset() time.Duration {
	const inSummer = 2
	if !m.mayTell("the time zone") {
		return 0
	}
	var zone windows.Timezoneinformation
	if season, _ := windows.GetTimeZoneInformation(&zone); season == inSummer { // without an answer it is UTC
		zone.Bias += zone.DaylightBias
	}
	return -time.Duration(zone.Bias) * time.Minute
}

// FileTypeValue reads a value that the registry has for an extension, or is empty.
func (m *Machine) FileTypeValue(extension, name string) string {
	if !m.mayTell("types of file") {
		return ""
	}
	key, err := registry.OpenKey(registry.CLASSES_ROOT, extension, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	value, _, _ := key.GetStringValue(name) // it may have none
	return value
}

// SetErrorMode chooses which failures the system shows a dialog for, in the whole process.
func (*Machine) SetErrorMode(mode uint32) (previous uint32) { return windows.SetErrorMode(mode) }
