// Package attach speaks the protocol by which tools attach to a VM: as that VM, and in the natives of a tool.
//
// A request is five texts, each ended by a zero: the version "1", an operation, and three arguments. The reply is a
// status on a line of its own, and then text until the connection closes.
//
// Reaches: Descriptors, Files, Memory, Processes, Sockets, Stderr, Stdout.
package attach

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/jdk/natives/commands"
	"github.com/bromovm/bromo/internal/jdk/natives/instrument"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Server answers the tools that attach to one VM.
type Server struct {
	Agents *instrument.Agents
	// Run runs Go code on a new thread, which has a java.lang.Thread only if it needs Java.
	Run func(needsJava bool, body func(*binding.Env) error) error
}

// The statuses of a reply.
const (
	succeeded  = 0
	failed     = -1
	badVersion = 101
)

const (
	longestRequest = 256 << 10
	// patience is how long a tool may take to send its request.
	patience = 30 * time.Second
)

// Serve answers one request, and closes the connection. A request that is cut short or too long gets no answer.
func (s *Server) Serve(c net.Conn) {
	defer c.Close()
	_ = c.SetReadDeadline(time.Now().Add(patience)) // it fails only if the connection is closed
	in := bufio.NewReader(io.LimitReader(c, longestRequest))
	var request [5]string
	for i := range request {
		text, err := in.ReadString(0)
		if err != nil {
			return
		}
		if request[i] = text[:len(text)-1]; request[0] != "1" {
			fmt.Fprintln(c, badVersion)
			return
		}
	}
	status, text := s.answer(request[1], [3]string(request[2:]))
	fmt.Fprintf(c, "%d\n%s", status, text)
}

func (s *Server) answer(operation string, args [3]string) (status int, text string) {
	var out strings.Builder
	run := func(needsJava bool, body func(*binding.Env) (string, error)) {
		err := s.Run(needsJava, func(e *binding.Env) error {
			text, err := body(e)
			if out.WriteString(text); err != nil {
				status = failed
				fmt.Fprintln(&out, err.Error()) // while an exception still has its handle
			}
			return nil
		})
		if err != nil {
			status = failed
			fmt.Fprintln(&out, "The VM cannot start a thread for the command.")
		}
	}
	command := func(line string) {
		run(commands.NeedsJava(line), func(e *binding.Env) (string, error) { return commands.Run(e, line) })
	}
	switch operation {
	case "getversion":
		return succeeded, "1"
	case "jcmd":
		for line := range strings.Lines(args[0]) {
			if strings.TrimSpace(line) == "stop" || status != succeeded {
				break
			}
			command(line)
		}
	case "properties":
		command("VM.system_properties")
	case "threaddump":
		command("Thread.print")
	case "datadump":
		run(false, func(e *binding.Env) (string, error) {
			dump, err := commands.Run(e, "Thread.print")
			e.Blocking(func() { fmt.Fprint(e.Host.Stdout(), dump) })
			return "", err
		})
	case "inspectheap":
		command("GC.class_histogram")
	case "dumpheap":
		command("GC.heap_dump -gz=" + commands.Quote(args[2]) + " " + commands.Quote(strings.ReplaceAll(args[0], "%", "%%")))
	case "agentProperties":
		run(true, func(e *binding.Env) (string, error) {
			return commands.PrintedBy(e, "jdk/internal/vm/VMSupport", "serializeAgentPropertiesToByteArray")
		})
	case "printflag":
		run(false, func(e *binding.Env) (string, error) { return commands.PrintFlag(e, args[0]), nil })
	case "setflag":
		run(false, func(e *binding.Env) (string, error) { return "", commands.SetFlag(e, args[0], args[1]) })
	case "load":
		run(true, func(e *binding.Env) (string, error) { return s.load(e, args[0], args[2]) })
	default:
		return failed, fmt.Sprintf("Operation %s not recognized!", operation)
	}
	return status, out.String()
}

// load starts an agent, and tells the outcome by the numbers that the JDK's tools expect.
func (s *Server) load(e *binding.Env, library, text string) (string, error) {
	const flag, badJar, notOnClassPath, startFailed = "EnableDynamicAgentLoading", 100, 101, 102
	switch {
	case !e.Settings.Flags.IsOn(flag):
		return "", errors.New("Dynamic agent loading is not enabled. Use -XX:+" + flag + " to launch target VM.") //nolint:staticcheck,revive // as java words it
	case library != "instrument":
		return library + " was not loaded.\nBromo has no JVMTI, and so loads no native agent.\n", nil
	}
	code := startFailed
	err := s.Agents.Attach(e, text, e.Settings.Flags.Get(flag).Origin == vmflags.Default)
	switch {
	case err == nil:
		return "return code: 0\n", nil
	case throw.IsUnwind(err):
		return "", err
	case errors.Is(err, instrument.ErrBadJar):
		code = badJar
	case errors.Is(err, instrument.ErrNotOnClassPath):
		code = notOnClassPath
	}
	if thrown, ok := errors.AsType[*throw.Thrown](err); ok {
		_, _ = e.Call(thrown.Exception, "printStackTrace", "()V") // the tool hears of the failure anyway
	} else {
		e.Blocking(func() { fmt.Fprintln(e.Host.Stderr(), err) })
	}
	return fmt.Sprintf("return code: %d\n", code), nil
}
