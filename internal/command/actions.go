package command

import (
	"github.com/bromovm/bromo/internal/launcher"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/vm"
)

// helper is the Java half of the JDK's own launcher.
const helper = "sun/launcher/LauncherHelper"

// act does what the command line asks, on the main thread of a VM that has booted.
func act(e *native.Env, o *launcher.Options) (err error) {
	dumpThreadsOnQuit(e)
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
	if o.ShowVersion || o.Action == launcher.Version {
		call("java/lang/VersionProps", "print", "(Z)V", toStderr)
	}
	switch o.Action {
	case launcher.Usage:
		if call(helper, "printConciseUsageMessage", "(Z)V", object.Bool(true)); err == nil {
			err = errFailed
		}
	case launcher.Help:
		call(helper, "initHelpMessage", "(Ljava/lang/String;)V", text("bromo"))
		call(helper, "printHelpMessage", "(Z)V", toStderr)
	case launcher.ExtraHelp:
		call(helper, "printXUsageMessage", "(Z)V", toStderr)
	case launcher.ListModules:
		call(helper, "initOutput", "(Z)V", object.Bool(false))
		call(helper, "listModules", "()V")
	case launcher.DescribeModule:
		call(helper, "describeModule", "(Ljava/lang/String;)V", text(o.What))
	case launcher.Run, launcher.DryRun:
		class := call(helper, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;", object.Bool(true), object.Int(int32(o.Mode)), text(o.What))
		if err == nil && o.Action == launcher.Run {
			err = vm.CallMain(e, class.Handle.Mirrored(), o.Args)
		}
	}
	return err
}
