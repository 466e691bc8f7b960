package recorder

import (
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/vmflags"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Source is where a command comes from.
type Source struct {
	name      string
	delimiter int32
}

// FromFlag is -XX:StartFlightRecording and its like.
func FromFlag() Source { return Source{"internal", ','} }

// FromTool is jcmd, or the bean.
func FromTool() Source { return Source{"attach", ' '} }

// newCommand makes one of the JDK's commands, such as Start.
func newCommand(e *binding.Env, name string) (object.Handle, error) {
	if !isAvailable(e) {
		return object.Handle{}, throw.New(throw.UnsupportedOperation, "Flight Recorder is not available: it needs JDK 25, and no sandbox has it")
	}
	if err := e.LoadModule("jdk.jfr"); err != nil {
		return object.Handle{}, err
	}
	return e.New("jdk/jfr/internal/dcmd/DCmd"+name, "()V")
}

func linesOf(array object.Value, err error) (lines []string, _ error) {
	for i := 0; err == nil && !array.Handle.IsNull() && i < int(array.Handle.Get().Length()); i++ {
		lines = append(lines, array.Handle.Get().Element(i).Text())
	}
	return lines, err
}

// Run runs a command, and returns what it prints.
func Run(e *binding.Env, name, options string, from Source) ([]string, error) {
	command, err := newCommand(e, name)
	if err != nil {
		return nil, err
	}
	if name == "Configure" {
		return configure(e, command, options, from)
	}
	args, err := e.NewStringValues(from.name, options)
	if err != nil {
		return nil, err
	}
	return linesOf(e.Call(command, "execute", "("+aString+aString+"C)["+aString, append(args, object.Int(from.delimiter))...))
}

// configure parses the options itself, as the JDK expects of this one command.
func configure(e *binding.Env, command object.Handle, options string, from Source) ([]string, error) {
	const aLong = "Ljava/lang/Long;"
	positions := map[string]int{"repositorypath": 1, "repository": 1, "dumppath": 2, "stackdepth": 3, "globalbuffercount": 4, "numglobalbuffers": 4,
		"globalbuffersize": 5, "thread_buffer_size": 6, "threadbuffersize": 6, "memorysize": 7, "maxchunksize": 8, "preserve-repository": 9}
	args := make([]object.Value, 10)
	args[0] = object.Bool(from == FromTool())
	for _, option := range strings.FieldsFunc(options, func(r rune) bool { return r == from.delimiter }) {
		name, text, _ := strings.Cut(option, "=")
		at, isKnown := positions[name]
		if !isKnown && (name == "old-object-queue-size" || name == "retransform" || name == "samplethreads") {
			continue
		}
		value, ok, err := parseOption(e, at, text)
		if err != nil {
			return nil, err
		} else if !isKnown || !ok {
			return nil, throw.New(throw.IllegalArgument, "Cannot use the option '%s' of Flight Recorder.", option)
		}
		args[at] = e.Handle(value).Value()
	}
	return linesOf(e.Call(command, "execute", "(Z"+aString+aString+"Ljava/lang/Integer;"+strings.Repeat(aLong, 5)+"Ljava/lang/Boolean;)["+aString, args...))
}

func parseOption(e *binding.Env, position int, text string) (_ object.Object, ok bool, err error) {
	const lastPath, stackDepth, preserve = 2, 3, 9
	var boxed object.Object
	size, ok := vmflags.ParseSize(text)
	switch {
	case position <= lastPath:
		boxed, err = e.NewString(text)
		return boxed, true, err
	case position == stackDepth:
		boxed, err = e.Resolver.Box(e.Thread, classfile.Int, object.Int(int32(min(size, 1<<16))))
	case position == preserve:
		on, failure := strconv.ParseBool(text)
		boxed, err = e.Resolver.Box(e.Thread, classfile.Boolean, object.Bool(on))
		ok = failure == nil
	default:
		boxed, err = e.Resolver.Box(e.Thread, classfile.Long, object.Long(int64(size)))
	}
	return boxed, ok, err
}
