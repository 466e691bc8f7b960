package vm

// A VM in a sandbox. The system layer keeps it to what was granted, which holds as long as Java code cannot write outside
// its own objects. So this file also closes the JDK's ways to do that:
//
//   - The packages of jdk.unsupported that are open to reflection cannot be loaded. One class of theirs is enough to
//     define another beside it, and that module may use the JDK's own Unsafe.
//   - No module gains native access, which the restricted methods of java.lang.foreign need.
//   - No option and no manifest opens the JDK's packages, and verification stays on.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/vm/cmdline"
	"github.com/bromovm/bromo/internal/vm/renew"
	"github.com/bromovm/bromo/internal/vm/sandbox"
)

// confinement is a VM's sandbox. Its Policy is nil if it has none.
type confinement struct {
	*sandbox.Policy
	tempDir private.Folder
	stacks  sync.Map // of the thread.ID of each thread that Java started, to its stack's size
}

// IsConfined reports whether the VM is in a sandbox.
func (vm *VM) IsConfined() bool { return vm.sandbox.Policy != nil }

// confine gives a Config the Host and the limits of its sandbox, if it has one.
func (vm *VM) confine(config *Config, home string) (err error) {
	rights := config.Sandbox
	switch {
	case rights != nil && config.Options.Sandbox != nil:
		return errors.New("a sandbox is given twice, once by flags")
	case rights == nil && config.Options.Sandbox == nil:
		return nil
	case rights == nil:
		rights = vm.sandboxOfFlags(config)
	}
	if err := checkConfinable(config, rights.Unsafe || rights.Native); err != nil {
		return err
	}
	if vm.sandbox.tempDir, err = private.NewFolder(""); err != nil {
		return fmt.Errorf("the sandbox's temporary folder: %w", err)
	}
	h, options := &config.Host, *config.Options
	if h.View, err = newView(rights, config, home, string(vm.sandbox.tempDir)); err != nil {
		return err
	}
	options.MaxHeap = cmp.Or(options.MaxHeap, max(options.InitialHeap, sandbox.DefaultHeap))
	vm.sandbox.Policy = sandbox.New(rights, *h.View, int64(options.MaxHeap), vm.stopWhenStarted)
	h.Policy, h.Resolver = vm.sandbox.Policy, rights.LookUp
	if h.Env == nil && !rights.Environment {
		h.Env = []string{"LANG=C.UTF-8"} // with none, file names and output would be ASCII
	}
	if limit := vm.sandbox.Limit(policy.Metadata); limit > 0 {
		options.Flags = maps.Collect(maps.All(options.Flags))
		options.Flags["MaxMetaspaceSize"] = strconv.FormatInt(limit, 10)
	}
	if _, given := options.Property(renew.TempDir); !given {
		options.Properties = append(slices.Clip(options.Properties), cmdline.Property{Name: renew.TempDir, Value: sandbox.TempDir})
	}
	config.Options, vm.options = &options, &options
	return nil
}

// sandboxOfFlags tells of each denial once, on standard error.
func (vm *VM) sandboxOfFlags(config *Config) *sandbox.Config {
	const mostReported = 1000
	var mu sync.Mutex
	rights, reported := *config.Options.Sandbox, map[policy.Access]bool{}
	rights.OnDenial = func(a policy.Access) {
		mu.Lock()
		defer mu.Unlock()
		if !reported[a] && len(reported) < mostReported && vm.Host != nil {
			reported[a] = true
			fmt.Fprintf(vm.Host.Stderr(), "Bromo sandbox: denied: %s %q\n", a.Kind, a.Target)
		}
	}
	return &rights
}

func newView(rights *sandbox.Config, config *Config, home, tempDir string) (*files.View, error) {
	dir, err := files.AbsoluteDir(config.Host.Dir)
	if err != nil {
		return nil, err
	}
	config.Host.Dir = dir
	o := config.Options
	code := sandbox.Code{JavaHome: home, Paths: absoluteModulePath(o.Properties, dir)}
	if o.ClassPathGiven {
		code.Paths = append(code.Paths, absoluteClassPath(o, dir)...)
	}
	for _, agent := range o.Agents {
		jar, _, _ := strings.Cut(agent, "=")
		code.Paths = append(code.Paths, absolutePaths(jar, dir)...)
	}
	if config.Snapshot != nil && !config.Snapshot.state.BootOnly {
		saved := &config.Snapshot.state
		code.Paths, code.Jars = saved.ModulePath, []string{}
		if saved.ClassPathGiven {
			code.Paths = slices.Concat(code.Paths, saved.ClassPath)
		}
		for _, f := range saved.Sources.Files {
			if strings.HasSuffix(strings.ToLower(f.Path), ".jar") && !f.MayVanish {
				code.Jars = append(code.Jars, f.Path)
			}
		}
	}
	view, err := sandbox.NewView(rights, code, dir, tempDir)
	return &view, err
}

// checkConfinable refuses the options, and the snapshot, that would undo memory safety.
func checkConfinable(config *Config, mayBeUnsafe bool) error {
	o := config.Options
	if o.Verify == cmdline.VerifyNone {
		return errors.New("a sandbox needs verification")
	}
	if mayBeUnsafe {
		return nil
	}
	if o.Agents != nil || o.Debugger != nil {
		return errors.New("an agent or a debugger needs a sandbox that may be unsafe")
	}
	properties := o.Properties
	if saved := config.Snapshot; saved != nil {
		if saved.state.Unsafety != "" {
			return Unusable(saved.Name(), fmt.Errorf("its program has used %s: take it in a sandbox too, or let the sandbox be unsafe", saved.state.Unsafety))
		}
		properties = slices.Concat(properties, saved.state.Frozen.Modules)
	}
	opens := len(o.BootClassPath)+len(o.Patches) > 0
	for _, p := range properties {
		for _, option := range []string{"addopens", "addexports", "enable.native.access", "upgrade.path"} {
			opens = opens || strings.HasPrefix(p.Name, "jdk.module."+option)
		}
		opens = opens || p.Name == "jdk.module.illegal.native.access" && p.Value == "allow"
	}
	if opens {
		return errors.New("options that open, patch or extend the JDK, or allow native access, need a sandbox that may be unsafe")
	}
	return nil
}

// stopWhenStarted is Stop for a quota, which may be passed before New has returned.
func (vm *VM) stopWhenStarted(cause error) {
	<-vm.made
	if vm.Host != nil {
		vm.Stop(cause)
	}
}

func isUnsafeClass(name string) bool {
	return strings.HasPrefix(name, "sun/misc/") || strings.HasPrefix(name, "sun/reflect/") && !strings.Contains(name[len("sun/reflect/"):], "/")
}

// hidesClass makes the boot loader deny that a class exists. Libraries that probe for it are used to that, from Android.
func (vm *VM) hidesClass(name string) bool {
	return isUnsafeClass(name) && vm.Host.Guard.Check(policy.BreakSafety, strings.ReplaceAll(name, "/", ".")) != nil
}

// unsafety names something that the program has been given, and that no sandbox could take back. The world is stopped.
func (vm *VM) unsafety() string {
	for c := range vm.Loaders.Classes {
		module := c.Module.Get().Object().Get()
		switch {
		case c.Is(object.Trusted) && isUnsafeClass(c.Name()):
			return c.String()
		case c.Name() == "java/lang/Module" && c.Is(object.Trusted):
			module = c.Static(known.ModuleAllUnnamedModule)
		case c.Is(object.Trusted), c.IsArray(), c.IsPrimitive(), strings.HasPrefix(vm.Loaders.Location(c), "jrt:/"):
			continue
		}
		if !module.IsNull() && object.GetField[bool](module, known.ModuleEnableNativeAccess) {
			return "native access"
		}
	}
	return ""
}

// observeUnsafety refuses the rare calls by which a program gains what an option would give it.
func observeUnsafety(r *binding.Registry) {
	r.Class("java/lang/Module$EnableNativeAccess").Observe("trySetEnableNativeAccess", "", func(e *binding.Env, _ frame.Frame) error {
		const depth = 8
		var callers []string
		for a := range e.Activations() {
			if callers = append(callers, a.Method.Name()); len(callers) == depth {
				break
			}
		}
		if !slices.Contains(callers, "ensureNativeAccess") || e.Host.Guard.Check(policy.BreakSafety, "native access") == nil {
			return nil
		}
		if slices.Contains(callers, "load") || slices.Contains(callers, "loadLibrary") {
			return throw.New(throw.UnsatisfiedLink, "the sandbox allows no native library")
		}
		return throw.New("java/lang/IllegalCallerException", "the sandbox allows no native access")
	})
	refuseManifest := func(e *binding.Env, _ frame.Frame) error {
		if e.Host.Guard.Check(policy.BreakSafety, "a manifest that opens the JDK") != nil {
			return throw.New("java/lang/SecurityException", "the sandbox lets no manifest open the JDK or allow native access")
		}
		return nil
	}
	r.Class("sun/launcher/LauncherHelper").Observe("addExportsOrOpens", "", refuseManifest)
	r.Class("jdk/internal/module/Modules").Observe("addEnableNativeAccessToAllUnnamed", "", refuseManifest)
}

// enforceQuotas starts to count what only the VM itself can.
func (vm *VM) enforceQuotas() {
	if !vm.IsConfined() {
		return
	}
	vm.Events().OutOfMemory.Add(func(t *thread.Thread, message string) error {
		if message == "Metaspace" {
			vm.sandbox.Exceed(policy.Metadata)
		} else {
			vm.sandbox.Exceed(policy.Heap)
		}
		t.Blocking(func() { <-vm.ended })
		return t.Aborted()
	})
	if vm.sandbox.Limit(policy.ProcessorTime) > 0 {
		vm.Events().Collected.Add(func(gc heap.Collection) { vm.sandbox.Charge(policy.ProcessorTime, int64(gc.Pause)) })
		go vm.meterProcessorTime()
	}
}

// meterProcessorTime samples, since the system does not meter goroutines.
func (vm *VM) meterProcessorTime() {
	const period = 25 * time.Millisecond
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-vm.ended:
			return
		case <-ticker.C:
			vm.sandbox.Charge(policy.ProcessorTime, int64(min(vm.world.CountRunning(), runtime.GOMAXPROCS(0)))*int64(period))
		}
	}
}

// chargeThread counts a thread that Java starts. Once it is attached, noteThread follows.
func (vm *VM) chargeThread(e *binding.Env, stackSize uint64) error {
	if vm.IsConfined() {
		vm.sandbox.Charge(policy.Threads, 1)
		vm.sandbox.Charge(policy.Stacks, stackCost(stackSize))
	}
	return e.AwaitExhaustion()
}

func stackCost(size uint64) int64 {
	return int64(min(max(size, thread.MinStackSize), thread.MaxStackSize))
}

func (vm *VM) noteThread(t *thread.Thread, stackSize uint64) {
	if vm.IsConfined() {
		vm.sandbox.stacks.Store(t.ID, stackCost(stackSize))
	}
}

func (vm *VM) refundThread(t *thread.Thread) {
	if size, found := vm.sandbox.stacks.LoadAndDelete(t.ID); found {
		vm.sandbox.Charge(policy.Threads, -1)
		vm.sandbox.Charge(policy.Stacks, -size.(int64))
	}
}
