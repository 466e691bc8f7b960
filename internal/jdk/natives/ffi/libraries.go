package ffi

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const nativeLibraries = "jdk/internal/loader/NativeLibraries"

// Library is the loader's handle of one.
type Library uintptr

// Open loads a library with no regard for JNI. A name with no slash is searched for, as the system does.
func (b *Bridge) Open(e *binding.Env, name string) (Library, error) {
	if e.Settings.C == nil {
		return 0, throw.New(throw.UnsatisfiedLink, "%s: %s", name, e.Settings.WhyNoC)
	}
	if !strings.Contains(filepath.ToSlash(name), "/") {
		return b.open(e, name, name)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Clean(files.Resolve(e.Host.Files.Dir(), name))
	}
	if e.Host.Guard.IsActive() || host.IsMounted(name) { // the system does not know the file by that path
		return b.openTwin(e, name)
	}
	return b.open(e, name, name)
}

// Load loads a JNI library, and runs its JNI_OnLoad.
func (b *Bridge) Load(e *binding.Env, name string) (Library, error) {
	l, err := b.Open(e, name)
	if err == nil && !process.claim(l, b.vm.Load()) {
		b.Release(e, l)
		l, err = b.openTwin(e, name)
	}
	if err != nil {
		return 0, err
	}
	version, err := b.callHook(e, l, "JNI_OnLoad")
	if err == nil && !slices.Contains(versions(e.Globals.JDK), version) {
		err = throw.New(throw.UnsatisfiedLink, "unsupported JNI version 0x%08X required by %s", uint32(version), name)
	}
	if err != nil {
		b.Release(e, l)
		return 0, err
	}
	return l, nil
}

// Unload runs a library's JNI_OnUnload, and releases it.
func (b *Bridge) Unload(e *binding.Env, l Library) error {
	defer b.Release(e, l)
	_, err := b.callHook(e, l, "JNI_OnUnload")
	return err
}

// callHook returns the version of JNI that a library asks for, which is the first if it has no such function.
func (b *Bridge) callHook(e *binding.Env, l Library, name string) (version int32, err error) {
	hook := b.Symbol(e, l, name)
	if hook == 0 {
		return versions(e.Globals.JDK)[0], nil
	}
	x := b.envOf(e)
	visit := x.begin()
	version = int32(x.invoke(hook, addressOf(x.vm), 0))
	return version, x.end(visit)
}

// claim makes a library a VM's own, unless another VM has had it. Its variables would hold that VM's classes and methods.
func (p *processState) claim(l Library, vm *javaVM) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owners[l] == nil {
		p.owners[l] = vm
	}
	return p.owners[l] == vm
}

// openTwin loads a copy, which has variables of its own.
func (b *Bridge) openTwin(e *binding.Env, name string) (Library, error) {
	var twin clib.MemoryFile
	var err error
	e.Blocking(func() {
		var content []byte
		if content, err = e.Host.Files.ReadFile(name); err == nil {
			twin, err = clib.NewMemoryFile(name, content)
		}
	})
	if err != nil {
		return 0, throw.New(throw.UnsatisfiedLink, "%s: cannot make the copy that this VM needs: %v", name, err)
	}
	l, err := b.open(e, name, twin.Path())
	if err != nil {
		_ = twin.Close() // nothing is lost
		return 0, err
	}
	process.mu.Lock()
	defer process.mu.Unlock()
	process.files = append(process.files, twin)
	return l, nil
}
