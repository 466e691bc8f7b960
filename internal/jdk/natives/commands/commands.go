// Package commands runs the diagnostic commands of jcmd and of the DiagnosticCommand bean.
//
// Reaches: Output.
package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

type command struct {
	name, description string
	// parameters are in their order. An option's name starts with a dash, and an optional one ends in a question mark.
	parameters []string
	// run gets the values of the parameters, or else runRaw all that follows the name.
	run    func(*binding.Env, arguments) (string, error)
	runRaw func(*binding.Env, string) (string, error)
	// isPlain says that it calls no Java, and so works when the heap is full.
	isPlain bool
	// isForTools keeps it from the bean.
	isForTools bool
}

// arguments are the values of parameters, by their bare names. An option that is given with no value is "true".
type arguments map[string]string

func (a arguments) isOn(name string) bool { return strings.EqualFold(a[name], "true") }

func all() []command {
	list := slices.Concat(ofVM(), ofHeap(), ofThreads(), ofAgents(), ofRecorder())
	list = append(list, command{name: "help", description: "Describe the commands.", parameters: []string{"-all", "command?"}, run: help, isPlain: true})
	slices.SortFunc(list, func(a, b command) int { return cmp.Compare(a.name, b.name) })
	return list
}

func find(name string) (command, bool) {
	list := all()
	if i := slices.IndexFunc(list, func(c command) bool { return c.name == name }); i >= 0 {
		return list[i], true
	}
	return command{}, false
}

func cutName(line string) (name, rest string) {
	name, rest, _ = strings.Cut(strings.TrimSpace(line), " ")
	return name, strings.TrimSpace(rest)
}

// NeedsJava reports whether a command line needs a thread that has a java.lang.Thread.
func NeedsJava(line string) bool {
	name, _ := cutName(line)
	c, found := find(name)
	return found && !c.isPlain
}

// Run runs one command line, and returns what it prints.
func Run(e *binding.Env, line string) (string, error) {
	name, rest := cutName(line)
	c, found := find(name)
	switch {
	case name == "" || name[0] == '#':
		return "", nil
	case !found:
		return "", throw.New(throw.IllegalArgument, "Unknown diagnostic command")
	case slices.Contains([]string{"-h", "-help", "--help"}, rest):
		return c.help(), nil
	case c.runRaw != nil:
		return c.runRaw(e, rest)
	}
	given, err := c.parse(rest)
	if err != nil {
		return "", err
	}
	return c.run(e, given)
}

// Quote makes a text one word of a command line.
func Quote(text string) string {
	return `"` + strings.ReplaceAll(text, `"`, `"'"'"`) + `"`
}

// words splits at spaces that are in no quotes, and drops the quotes.
func words(text string) (list []string, _ error) {
	var word []byte
	var quote byte
	for _, b := range []byte(text + " ") {
		switch {
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		case quote != 0 || b != ' ':
			word = append(word, b)
		case word != nil:
			list, word = append(list, string(word)), nil
		}
	}
	if quote != 0 {
		return nil, throw.New(throw.IllegalArgument, "Format error in diagnostic command arguments")
	}
	return list, nil
}

func isOption(parameter string) bool { return parameter[0] == '-' }

func isMandatory(parameter string) bool {
	return !isOption(parameter) && !strings.HasSuffix(parameter, "?")
}

func (c command) parse(text string) (arguments, error) {
	given, err := words(text)
	if err != nil {
		return nil, err
	}
	values, positional := arguments{}, slices.DeleteFunc(slices.Clone(c.parameters), isOption)
	for _, word := range given {
		switch name, value, hasValue := strings.Cut(word, "="); {
		case isOption(word) && slices.Contains(c.parameters, name):
			if values[name[1:]] = value; !hasValue {
				values[name[1:]] = "true"
			}
		case len(positional) > 0:
			values[strings.TrimSuffix(positional[0], "?")], positional = word, positional[1:]
		default:
			return nil, throw.New(throw.IllegalArgument, "Unknown argument '%s' in diagnostic command.", name)
		}
	}
	if len(positional) > 0 && isMandatory(positional[0]) {
		return nil, throw.New(throw.IllegalArgument, "The argument '%s' is mandatory.", positional[0])
	}
	return values, nil
}

func (c command) help() string {
	syntax := c.name
	for _, p := range c.parameters {
		switch {
		case isOption(p):
			syntax += " [" + p + "]"
		case isMandatory(p):
			syntax += " <" + p + ">"
		default:
			syntax += " [<" + strings.TrimSuffix(p, "?") + ">]"
		}
	}
	return fmt.Sprintf("%s\n%s\n\nSyntax: %s\n", c.name, c.description, syntax)
}

func help(_ *binding.Env, a arguments) (string, error) {
	if name := a["command"]; name != "" {
		if c, found := find(name); found {
			return c.help(), nil
		}
		return fmt.Sprintf("Help unavailable : '%s' : No such command\n", name), nil
	}
	var out strings.Builder
	out.WriteString("The following commands are available:\n")
	for _, c := range all() {
		if fmt.Fprintln(&out, c.name); a.isOn("all") {
			fmt.Fprintf(&out, "\t%s\n\n", c.description)
		}
	}
	return out.String() + "\nFor more information about a specific command use 'help <command>'.\n", nil
}
