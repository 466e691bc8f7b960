package vm

// The flags that act when the VM itself runs out of memory. As on HotSpot, all but the exits act only the first time.

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/bromovm/bromo/internal/runtime/thread"
)

// outOfMemory hears of an OutOfMemoryError that the VM is about to throw. It returns a forced unwind, or nil.
func (vm *VM) outOfMemory(t *thread.Thread, message string) error {
	const exitStatus = 3
	flags, out := vm.Settings.Flags, vm.messages()
	t.Blocking(func() {
		vm.diagnostics.exhausted.Do(func() {
			if flags.IsOn("HeapDumpOnOutOfMemoryError") {
				fmt.Fprintf(out, "java.lang.OutOfMemoryError: %s\n", message)
				vm.dumpForFlag(vm.DumpHeap)
			}
			if commands := flags.Get("OnOutOfMemoryError").Text; commands != "" {
				fmt.Fprintf(out, "#\n# java.lang.OutOfMemoryError: %s\n", message)
				vm.runCommands("OnOutOfMemoryError", commands)
			}
		})
		if flags.IsOn("CrashOnOutOfMemoryError") {
			fmt.Fprintf(out, "Aborting due to java.lang.OutOfMemoryError: %s\n", message)
			vm.diagnostics.crashed.Do(func() { vm.crash("OutOfMemory encountered: " + message) })
		} else if flags.IsOn("ExitOnOutOfMemoryError") {
			fmt.Fprintf(out, "Terminating due to java.lang.OutOfMemoryError: %s\n", message)
			vm.Stop(&Exit{exitStatus})
		}
	})
	return t.Aborted()
}

// crash writes a report, runs -XX:OnError and ends the VM, with the status that a shell shows for HotSpot's abort.
func (vm *VM) crash(reason string) {
	const aborted, failed = 128 + 6, 1
	flags := vm.Settings.Flags
	threads, _ := vm.DumpThreads() // it fails only if the VM is ending
	report := fmt.Sprintf("#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n#  fatal error: %s\n#\n\n%s", reason, threads)
	if err := vm.writeReport(report); err != nil {
		fmt.Fprintf(vm.messages(), "# The report cannot be saved: %v\n%s", err, report)
	}
	if commands := flags.Get("OnError").Text; commands != "" {
		vm.runCommands("OnError", commands)
	}
	if flags.IsOn("CreateCoredumpOnCrash") {
		vm.Stop(&Exit{aborted})
	} else {
		vm.Stop(&Exit{failed})
	}
}

func (vm *VM) writeReport(report string) (err error) {
	switch flags := vm.Settings.Flags; {
	case flags.IsOn("SuppressFatalErrorMessage"):
	case flags.IsOn("ErrorFileToStderr"):
		_, err = io.WriteString(vm.Host.Stderr(), report)
	case flags.IsOn("ErrorFileToStdout"):
		_, err = io.WriteString(vm.Host.Stdout(), report)
	default:
		path := vm.withPID(cmp.Or(flags.Get("ErrorFile").Text, "hs_err_pid%p.log"))
		fmt.Fprintf(vm.messages(), "# An error report file with more information is saved as:\n# %s\n", path)
		file, err := vm.Host.Output().Create(path)
		if err != nil {
			return err
		}
		_, err = io.WriteString(file, report)
		return cmp.Or(err, file.Close())
	}
	return err
}

// runCommands runs a flag's commands, which semicolons or line ends separate, each in a shell of its own.
func (vm *VM) runCommands(flag, commands string) {
	out := vm.messages()
	fmt.Fprintf(out, "# -XX:%s=%q\n", flag, commands)
	for command := range strings.FieldsFuncSeq(commands, func(c rune) bool { return c == ';' || c == '\n' }) {
		command = vm.withPID(strings.TrimSpace(command))
		fmt.Fprintf(out, "#   Executing /bin/sh -c %q...\n", command)
		if err := vm.Host.Processes.Shell(command); err != nil {
			fmt.Fprintf(out, "#   It could not be run: %v\n", err)
		}
	}
}
