//go:build amd64

package bromo_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// What the tests of the sandbox need of a system.
const (
	otherTempDir              = ""
	scriptSuffix, scriptStart = ".bat", "@"
	inputReader               = "sort"
)

func TestSandboxKnowsWindowsPaths(t *testing.T) {
	secret := secretFolder(t)
	out, _ := folderWith(t, "granted", secret)
	drive := filepath.VolumeName(out)
	vm := confine(t, bromo.Sandbox{Write: map[string]string{"/Out": out}, Read: map[string]fs.FS{`Q:\In`: os.DirFS(out)}, MachineDetails: true})
	for _, name := range []string{`\out\file`, drive + `\OUT\FILE`, drive + `out\file`, `\\?\` + drive + `\out\file`, `\out\file.`, `\out\none\..\file`, `q:/in/file`} {
		vm.expect(t, "open input", name, "granted", "")
	}
	for _, name := range []string{
		`\in\file`, `Q:\out\file`, `\out\file:stream`, `\out\file::$DATA`, `\out\CON`, `\out\com1`, `\out\aux\file`, `\out\a..\file`, `\out\...\file`, `CONOUT$`,
		`\\.\pipe\bromo-test`, `\\.\` + secret + `\file`, `\\?\` + secret + `\file`, `\\?\` + drive + `\out\..` + secret[len(drive):] + `\file`, `\??\` + secret + `\file`,
		`\\.\NUL\..\` + secret + `\file`,
	} {
		vm.expect(t, "open input", name, "FileNotFoundException", "read")
		vm.expect(t, "open output", name, "FileNotFoundException", "write")
	}
	vm.expect(t, "open output", "nul", "done", "")
	vm.expect(t, "open real", `\out\file`, fmt.Sprintf(`%s\Out\file %[1]s\Out\file true`, drive), "")
	vm.expect(t, "open real", `Q:\in\file`, `Q:\In\file Q:\In\file false`, "")
	vm.expect(t, "read list", `q:\`, "[In]", "")
	vm.expect(t, "write delete", `\out\file`, "done", "")
	vm.expect(t, "write delete", `\out`, "FileSystemException", "")
	vm.expect(t, "ask preferences", "", "BackingStoreException", "control")
}

func letOthersWrite(t *testing.T, path string) {
	descriptor, err := windows.SecurityDescriptorFromString("D:(A;;FA;;;WD)")
	check(t, err)
	rights, _, err := descriptor.DACL()
	check(t, err)
	check(t, windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, rights, nil))
}

// checkPrivate fails unless only the user and the system have any right to a file.
func checkPrivate(t *testing.T, path string) {
	t.Helper()
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	check(t, err)
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	check(t, err)
	rights, _, err := descriptor.DACL()
	check(t, err)
	for i := range uint32(rights.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		check(t, windows.GetAce(rights, i, &entry))
		if who := (*windows.SID)(unsafe.Pointer(&entry.SidStart)); !who.Equals(user.User.Sid) && !who.IsWellKnown(windows.WinLocalSystemSid) {
			t.Errorf("%s has the rights %s", path, descriptor)
		}
	}
}

func TestCacheIsPrivate(t *testing.T) {
	cfg := bromo.Config{JavaHome: javatest.Home(t), CacheDir: filepath.Join(t.TempDir(), "cache")}
	start(t, cfg)
	checkPrivate(t, cfg.CacheDir)
	letOthersWrite(t, cfg.CacheDir)
	cfg.Options = []string{"-XX:+RequireBootSnapshot"}
	failsWith(t, errOf(bromo.New(t.Context(), cfg)), "other users can write")
}

func TestCloseEndsDescendants(t *testing.T) {
	vm := start(t, bromo.Config{})
	child := call(t, construct(t, vm, "java.lang.ProcessBuilder", "cmd", "/c", "cmd /c pause"), "start")
	for call(t, call(t, child, "descendants"), "count") == int64(0) {
		time.Sleep(10 * time.Millisecond)
	}
	var held []windows.Handle
	for _, pid := range []any{call(t, child, "pid"), call(t, call(t, call(t, call(t, child, "descendants"), "findFirst"), "get"), "pid")} {
		process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid.(int64)))
		check(t, err)
		held = append(held, process)
	}
	check(t, vm.Close())
	for _, process := range held {
		outcome, err := windows.WaitForSingleObject(process, 60_000)
		check(t, errors.Join(err, windows.CloseHandle(process)))
		equal(t, outcome, uint32(windows.WAIT_OBJECT_0))
	}
}

// Windows would remove neither a file that is open or mapped, nor its folder.
func TestCloseLetsGoOfFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "held")
	check(t, os.Mkdir(dir, 0o777))
	vm := start(t, bromo.Config{Dir: dir})
	channel := call(t, construct(t, vm, "java.io.RandomAccessFile", "data", "rw"), "getChannel")
	mode, err := vm.StaticField(t.Context(), "java.nio.channels.FileChannel$MapMode", "READ_WRITE")
	check(t, err)
	mapped := call(t, channel, "map", mode, 0, 100_000)
	if os.RemoveAll(dir) == nil {
		t.Fatal("the VM does not hold the file")
	}
	call(t, mapped, "force")
	check(t, vm.Close())
	check(t, os.RemoveAll(dir))
}
