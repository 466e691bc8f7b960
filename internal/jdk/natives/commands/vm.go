package commands

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const aString = "Ljava/lang/String;"

func ofVM() []command {
	return []command{
		{name: "VM.version", description: "Print the VM's version.", isPlain: true, run: func(e *binding.Env, _ arguments) (string, error) {
			s := e.Settings
			jdk, _, _ := strings.Cut(s.Property("java.vm.version"), "+")
			return fmt.Sprintf("%s version %s\nJDK %s\n", s.Property("java.vm.name"), s.Property("java.vm.version"), jdk), nil
		}},
		{name: "VM.command_line", description: "Print the command line that started the VM.", isPlain: true, run: commandLine},
		{name: "VM.system_properties", description: "Print the system properties.", run: func(e *binding.Env, _ arguments) (string, error) {
			return PrintedBy(e, "jdk/internal/vm/VMSupport", "serializePropertiesToByteArray")
		}},
		{name: "VM.flags", description: "Print the flags that were given or chosen, or all.", parameters: []string{"-all"}, isPlain: true, run: printFlags},
		{name: "VM.set_flag", description: "Set a manageable flag.", parameters: []string{"flag", "value?"}, isPlain: true, run: setFlag},
		{name: "VM.uptime", description: "Print how long the VM has run.", parameters: []string{"-date"}, isPlain: true, run: uptime},
	}
}

// PrintedBy returns the bytes that a static method of the JDK makes.
func PrintedBy(e *binding.Env, class, method string) (string, error) {
	return textOf(e.CallStatic(class, method, "()[B"))
}

func textOf(bytes object.Value, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return string(bytes.Handle.Get().Bytes()), nil
}

func commandLine(e *binding.Env, _ arguments) (string, error) {
	s, text := e.Settings, "VM Arguments:\n"
	if len(s.Arguments) > 0 {
		text += "jvm_args: " + strings.Join(s.Arguments, " ") + " \n"
	}
	return text + fmt.Sprintf("java_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n", cmp.Or(s.Property("sun.java.command"), "<unknown>"),
		cmp.Or(s.Property("java.class.path"), "<not set>"), cmp.Or(s.Property("sun.java.launcher"), "generic")), nil
}

func printFlags(e *binding.Env, a arguments) (string, error) {
	var out strings.Builder
	list := e.Settings.Flags.PrintChosen
	if a.isOn("all") {
		list = e.Settings.Flags.PrintTable
	}
	err := list(&out)
	return out.String(), err
}

// PrintFlag spells a flag as it would be typed.
func PrintFlag(e *binding.Env, name string) string {
	switch f, found := vmflags.Lookup(name); {
	case !found:
		return fmt.Sprintf("no such flag '%s'\n", name)
	case f.Kind() != vmflags.Switch:
		return fmt.Sprintf("-XX:%s=%s\n", name, e.Settings.Flags.Get(name).Text)
	case e.Settings.Flags.IsOn(name):
		return "-XX:+" + name + "\n"
	default:
		return "-XX:-" + name + "\n"
	}
}

// SetFlag sets a manageable flag. Its error is only a text.
func SetFlag(e *binding.Env, name, value string) error {
	f, found := vmflags.Lookup(name)
	if !found {
		return fmt.Errorf("flag %s does not exist", name)
	}
	if f.Class != vmflags.Manageable {
		return fmt.Errorf("flag '%s' cannot be changed: only 'writeable' flags can be set", name)
	}
	canonical, ok := f.Canonical(value)
	if f.Kind() == vmflags.Switch {
		on, err := strconv.ParseBool(value)
		canonical, ok = strconv.FormatBool(on), err == nil
	}
	if !ok {
		return fmt.Errorf("flag %s cannot be set to %q", name, value)
	}
	e.Settings.Flags.Set(name, canonical, vmflags.Management)
	return nil
}

func setFlag(e *binding.Env, a arguments) (string, error) {
	if err := SetFlag(e, a["flag"], a["value"]); err != nil {
		return err.Error() + "\n", nil //nolint:nilerr // the command prints it
	}
	return "", nil
}

func uptime(e *binding.Env, a arguments) (text string, _ error) {
	if a.isOn("date") {
		text = time.Now().Format("2006-01-02T15:04:05.000-0700") + ": "
	}
	return fmt.Sprintf("%s%.3f s\n", text, time.Since(e.Settings.Start).Seconds()), nil
}

func ofThreads() []command {
	ofVirtual := func(name, description, method string) command {
		return command{name: name, description: description, run: func(e *binding.Env, _ arguments) (string, error) {
			if e.Globals.JDK == known.JDK21 {
				return "", throw.New(throw.UnsupportedOperation, "%s needs JDK 25", name)
			}
			return PrintedBy(e, "jdk/internal/vm/JcmdVThreadCommands", method)
		}}
	}
	return []command{
		{name: "Thread.print", description: "Print all platform threads, with their stacks and locks.", parameters: []string{"-l", "-e"}, isPlain: true,
			run: func(e *binding.Env, _ arguments) (_ string, err error) {
				var dump []byte
				e.Blocking(func() { dump, err = e.Machine.DumpThreads() })
				return string(dump), err
			}},
		{name: "Thread.dump_to_file", description: "Write all threads, virtual ones too, to a file as plain text or JSON.",
			parameters: []string{"-overwrite", "-format", "filepath"}, run: dumpThreadsToFile},
		ofVirtual("Thread.vthread_scheduler", "Print the scheduler of virtual threads.", "printScheduler"),
		ofVirtual("Thread.vthread_pollers", "Print the pollers of virtual threads.", "printPollers"),
	}
}

// withPID expands %p in the name of a file.
func withPID(path string) string {
	return strings.NewReplacer("%%", "%", "%p", fmt.Sprint(processes.Self())).Replace(path)
}

func dumpThreadsToFile(e *binding.Env, a arguments) (string, error) {
	method := "dumpThreads"
	if a["format"] == "json" {
		method = "dumpThreadsToJson"
	}
	path, err := e.Keep(e.NewString(withPID(a["filepath"])))
	if err != nil {
		return "", err
	}
	return textOf(e.CallStatic("jdk/internal/vm/ThreadDumper", method, "("+aString+"Z)[B", path.Value(), object.Bool(a.isOn("overwrite"))))
}

// ofAgents has the commands of the JDK's management agent.
func ofAgents() []command {
	agent := func(name, description, method, descriptor string) command {
		return command{name: "ManagementAgent." + name, description: description, isForTools: true, runRaw: func(e *binding.Env, text string) (string, error) {
			return callManagementAgent(e, method, descriptor, text)
		}}
	}
	return []command{
		agent("start", "Serve JMX, with settings such as jmxremote.port=7091.", "startRemoteManagementAgent", "("+aString+")V"),
		agent("start_local", "Serve JMX to tools on this machine.", "startLocalManagementAgent", "()V"),
		agent("stop", "Stop serving JMX to other machines.", "stopRemoteManagementAgent", "()V"),
		agent("status", "Print where JMX is served.", "getManagementAgentStatus", "()"+aString),
	}
}

func callManagementAgent(e *binding.Env, method, descriptor, text string) (string, error) {
	settings, err := words(text)
	if err == nil {
		err = e.LoadModule("jdk.management.agent")
	}
	if err != nil {
		return "", err
	}
	var args []object.Value
	if strings.HasPrefix(descriptor, "("+aString) {
		for i := range settings {
			settings[i] = "com.sun.management." + settings[i]
		}
		list, err := e.Keep(e.NewString(strings.Join(settings, ",")))
		if err != nil {
			return "", err
		}
		args = append(args, list.Value())
	}
	result, err := e.CallStatic("jdk/internal/agent/Agent", method, descriptor, args...)
	return result.Handle.Text(), err
}
