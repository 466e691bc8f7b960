package launcher

import (
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// helper is the Java half of the JDK's own launcher.
const helper = "sun/launcher/LauncherHelper"

// act does what the command line asks, on the main thread of a VM that has booted.
func act(e *binding.Env, o *cmdline.Options) (err error) {
	toStderr := object.Bool(!o.ToStdout)
	call := func(class, method, descriptor string, args ...object.Value) (result object.Value) {
		if err == nil {
			result, err = e.CallStatic(class, method, descriptor, args...)
		}
		return result
	}
	text := func(s string) object.Value {
		var h object.Handle
		if err == nil {
			h, err = e.Keep(e.NewString(s))
		}
		return h.Value()
	}
	if o.ShowSettings != "" {
		call(helper, "showSettings", "(ZLjava/lang/String;JJJ)V", object.Bool(true), text(o.ShowSettings),
			object.Long(int64(o.InitialHeap)), object.Long(int64(o.MaxHeap)), object.Long(int64(o.StackSize)))
	}
	if o.ShowVersion || o.Action == cmdline.Version {
		call("java/lang/VersionProps", "print", "(Z)V", toStderr)
	}
	switch o.Action {
	case cmdline.Usage:
		if e.Globals.JDK == known.JDK21 {
			call(helper, "initHelpMessage", "(Ljava/lang/String;)V", text("bromo"))
			call(helper, "printHelpMessage", "(Z)V", object.Bool(true))
		} else {
			call(helper, "printConciseUsageMessage", "(Z)V", object.Bool(true))
		}
		if err == nil {
			err = errFailed
		}
	case cmdline.Help:
		call(helper, "initHelpMessage", "(Ljava/lang/String;)V", text("bromo"))
		call(helper, "printHelpMessage", "(Z)V", toStderr)
	case cmdline.ExtraHelp:
		call(helper, "printXUsageMessage", "(Z)V", toStderr)
	case cmdline.ListModules:
		call(helper, "initOutput", "(Z)V", object.Bool(false))
		call(helper, "listModules", "()V")
	case cmdline.DescribeModule:
		call(helper, "describeModule", "(Ljava/lang/String;)V", text(o.What))
	case cmdline.Run, cmdline.DryRun:
		if err == nil && o.RemoteJMX {
			err = vm.Explain(e, serveJMX(e))
		}
		class := call(helper, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;", object.Bool(true), object.Int(int32(o.Mode)), text(o.What))
		if err == nil && o.Action == cmdline.Run {
			err = vm.CallMain(e, class.Handle.Mirrored(), o.Args)
		}
	}
	return err
}

// serveJMX starts the remote half of the JDK's management agent. Tools that attach start the local half.
func serveJMX(e *binding.Env) error {
	const agent, aString, aProperties = "jdk/internal/agent/Agent", "Ljava/lang/String;", "Ljava/util/Properties;"
	properties, err := e.CallStatic(agent, "getManagementProperties", "()"+aProperties)
	if err != nil {
		return err
	}
	key, err := e.Keep(e.NewString("com.sun.management.jmxremote.port"))
	if err != nil {
		return err
	}
	port, err := e.Call(properties.Handle, "getProperty", "("+aString+")"+aString, key.Value())
	if err == nil && !port.Handle.IsNull() {
		_, err = e.CallStatic("sun/management/jmxremote/ConnectorBootstrap", "startRemoteConnectorServer",
			"("+aString+aProperties+")Ljavax/management/remote/JMXConnectorServer;", port, properties)
	}
	const misconfigured = "jdk/internal/agent/AgentConfigurationError"
	if thrown, ok := errors.AsType[*throw.Thrown](err); ok && thrown.Exception.Get().Class().Name() == misconfigured {
		_, _ = e.CallStatic(agent, "error", "(L"+misconfigured+";)V", thrown.Exception.Value()) // prints the cause, and throws again
		return errFailed
	}
	return err
}
