//go:build linux || darwin || windows

// Package management implements the natives behind the platform's management beans.
//
// Reaches: Files, Machine, Processes.
package management

import (
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	aString        = "Ljava/lang/String;"
	vmManagement   = "sun/management/VMManagementImpl"
	managementSpec = "4.0" // the version of the interface between the JDK and its VM
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	bindRuntime(r)
	bindMemory(r)
	bindCollections(r)
	bindThreads(r)
	bindThreadDump(r)
	bindHeapDump(r)
	bindFlags(r)
	bindSystem(r)
	bindPerf(r)
}

// getter adapts an instance method that reports a figure of the VM.
func getter[R object.Primitive](figure func(*binding.Env) R) binding.Function {
	return binding.Func1(func(e *binding.Env, _ object.Handle) (R, error) { return figure(e), nil })
}

func bindRuntime(r *binding.Registry) {
	c := r.Class(vmManagement)
	c.Bind("getVersion0", "()"+aString, binding.Func0(func(e *binding.Env) (object.Object, error) { return e.NewString(managementSpec) }))
	c.Bind("initOptionalSupportFields", "()V", binding.Proc0(declareSupport))
	c.Bind("getTotalClassCount", "()J", getter(func(e *binding.Env) int64 { return e.Loaders.Defined() }))
	c.Bind("getUnloadedClassCount", "()J", getter(func(e *binding.Env) int64 { return e.Heap().Statistics().UnloadedClasses }))
	c.Bind("getVerboseClass", "()Z", getter(func(e *binding.Env) bool { return e.Machine.IsVerbose(false) }))
	c.Bind("getVerboseGC", "()Z", getter(func(e *binding.Env) bool { return e.Machine.IsVerbose(true) }))
	c.Bind("endAOTRecording", "()Z", getter(func(*binding.Env) bool { return false }))                 // none is under way
	c.Of(known.JDK26).Bind("getTotalGcCpuTime", "()J", getter(func(*binding.Env) int64 { return -1 })) // it is not measured
	c.Bind("getTotalCompileTime", "()J", getter(func(e *binding.Env) int64 { return e.Machine.CompileTime().Milliseconds() }))
	c.Bind("getProcessId", "()I", getter(func(e *binding.Env) int32 { return int32(processes.Self()) }))
	c.Bind("getStartupTime", "()J", getter(func(e *binding.Env) int64 { return e.Settings.Start.UnixMilli() }))
	c.Bind("getUptime0", "()J", getter(func(e *binding.Env) int64 { return time.Since(e.Settings.Start).Milliseconds() }))
	c.Bind("getAvailableProcessors", "()I", getter(func(e *binding.Env) int32 { return int32(e.Processors()) }))
	c.Bind("getVmArguments0", "()["+aString, binding.Func1(func(e *binding.Env, _ object.Handle) (object.Object, error) {
		return e.NewStrings(e.Settings.Arguments)
	}))

	r.Class("sun/management/ClassLoadingImpl").Bind("setVerboseClass", "(Z)V", binding.Proc1(func(e *binding.Env, on bool) error {
		return setVerbose(e, false, on)
	}))
	r.Class("sun/management/MemoryImpl").Bind("setVerboseGC", "(Z)V", binding.Proc2(func(e *binding.Env, _ object.Handle, on bool) error {
		return setVerbose(e, true, on)
	}))

	c = r.Class("jdk/internal/vm/VMSupport")
	c.Bind("initAgentProperties", "(Ljava/util/Properties;)Ljava/util/Properties;", binding.Func1(agentProperties))
	r.Class("jdk/internal/agent/FileSystemImpl").Bind("isAccessUserOnly0", "("+aString+")Z", binding.Func1(isPrivateFile))
}

// isPrivateFile is the JMX agent's check of its password file.
func isPrivateFile(e *binding.Env, path object.Handle) (bool, error) {
	const othersReadOrWrite = 0o066
	stat, err := e.Host.Files.Stat(host.WorkingDir, path.Text(), true)
	if err != nil {
		return false, throw.New(throw.IO, "%s: %v", path.Text(), err)
	}
	return stat.Mode&othersReadOrWrite == 0, nil
}

func declareSupport(e *binding.Env) error {
	c, err := e.Class(vmManagement)
	if err != nil {
		return err
	}
	for _, support := range []known.Field{
		known.VMManagementImplCompTimeMonitoringSupport,
		known.VMManagementImplGCNotificationSupport,
		known.VMManagementImplThreadContentionMonitoringSupport,
		known.VMManagementImplCurrentThreadCpuTimeSupport,
		known.VMManagementImplOtherThreadCpuTimeSupport,
		known.VMManagementImplObjectMonitorUsageSupport,
		known.VMManagementImplSynchronizerUsageSupport,
		known.VMManagementImplThreadAllocatedMemorySupport,
	} {
		object.SetStatic(c, support, true)
	}
	mayCommand := e.Host.Guard.CheckAccess(policy.Access{Kind: policy.ControlVM, Target: "diagnostic commands", Routine: true}) == nil
	object.SetStatic(c, known.VMManagementImplRemoteDiagnosticCommandsSupport, mayCommand)
	return nil
}

func agentProperties(e *binding.Env, properties object.Handle) (object.Object, error) {
	values := map[string]string{
		"sun.java.command": e.Settings.Property("sun.java.command"),
		"sun.jvm.args":     strings.Join(e.Settings.Arguments, " "),
	}
	if address, ok := e.Machine.DebuggerAddress().(*net.TCPAddr); ok {
		values["sun.jdwp.listenerAddress"] = "dt_socket:" + strconv.Itoa(address.Port)
	}
	for key, value := range values {
		pair, err := e.NewStrings([]string{key, value})
		if err == nil {
			_, err = e.Call(properties, "setProperty", "("+aString+aString+")Ljava/lang/Object;",
				e.Handle(pair.Element(0)).Value(), e.Handle(pair.Element(1)).Value())
		}
		if err != nil {
			return object.Object{}, err
		}
	}
	return properties.Get(), nil
}

func setVerbose(e *binding.Env, collections, on bool) error {
	if e.Host.Guard.Check(policy.ControlVM, "the log") != nil { // which no quota counts
		return throw.New("java/lang/SecurityException", "the sandbox lets no log be switched")
	}
	e.Machine.SetVerbose(collections, on)
	return nil
}
