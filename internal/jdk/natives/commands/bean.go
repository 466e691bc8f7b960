package commands

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const infoClass, argumentClass = "com/sun/management/internal/DiagnosticCommandInfo", "com/sun/management/internal/DiagnosticCommandArgumentInfo"

// Register binds the natives of the DiagnosticCommand bean.
func Register(r *binding.Registry) {
	c := r.Class("com/sun/management/internal/DiagnosticCommandImpl")
	// The list of commands never changes, so there is nothing to notify of.
	c.Bind("setNotificationEnabled", "(Z)V", binding.Proc2(func(*binding.Env, object.Handle, bool) error { return nil }))
	c.Bind("getDiagnosticCommands", "()["+aString, binding.Func1(func(e *binding.Env, _ object.Handle) (object.Object, error) {
		offered := slices.DeleteFunc(all(), func(c command) bool { return c.isForTools })
		return binding.NewArrayOf(e, "java/lang/String", offered, func(c command) (object.Object, error) { return e.NewString(c.name) })
	}))
	c.Bind("getDiagnosticCommandInfo", "(["+aString+")[L"+infoClass+";", binding.Func2(describeAll))
	c.Bind("executeDiagnosticCommand", "("+aString+")"+aString, binding.Func2(execute))
}

func execute(e *binding.Env, _, line object.Handle) (object.Object, error) {
	name, _ := cutName(line.Text())
	if c, _ := find(name); c.isForTools {
		return object.Object{}, throw.New(throw.IllegalArgument, "Unknown diagnostic command")
	}
	if e.Host.Guard.Check(policy.ControlVM, "the command "+name) != nil {
		return object.Object{}, throw.New("java/lang/SecurityException", "the sandbox allows no diagnostic command")
	}
	text, err := Run(e, line.Text())
	if err != nil {
		return object.Object{}, err
	}
	return e.NewString(text)
}

func describeAll(e *binding.Env, _, names object.Handle) (object.Object, error) {
	var wanted []command
	for i := range names.Get().Refs() {
		c, found := find(names.Get().Element(i).Text())
		if !found {
			return object.Object{}, throw.New(throw.IllegalArgument, "Unknown diagnostic command")
		}
		wanted = append(wanted, c)
	}
	return binding.NewArrayOf(e, infoClass, wanted, func(c command) (object.Object, error) { return describe(e, c) })
}

func describe(e *binding.Env, c command) (object.Object, error) {
	position := int32(-1)
	parameters, err := e.Keep(binding.NewArrayOf(e, argumentClass, c.parameters, func(p string) (object.Object, error) {
		if !isOption(p) {
			position++
		}
		return construct(e, argumentClass, []string{strings.TrimSuffix(p, "?"), "", "STRING", ""}, "ZZZI",
			object.Bool(isMandatory(p)), object.Bool(isOption(p)), object.Bool(false), object.Int(position))
	}))
	if err != nil {
		return object.Object{}, err
	}
	list, err := e.CallStatic("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;", parameters.Value())
	if err != nil {
		return object.Object{}, err
	}
	texts, rest, others := []string{c.name, c.description, "Medium"}, "ZLjava/util/List;", []object.Value{object.Bool(true), list}
	if e.Globals.JDK == known.JDK21 { // it needs no permission
		rest, others = strings.Repeat(aString, 3)+rest, append(make([]object.Value, 3), others...)
	}
	return construct(e, infoClass, texts, rest, others...)
}

// construct calls a constructor that takes some strings, and then the rest.
func construct(e *binding.Env, class string, texts []string, rest string, others ...object.Value) (object.Object, error) {
	args, err := e.NewStringValues(texts...)
	if err != nil {
		return object.Object{}, err
	}
	made, err := e.New(class, "("+strings.Repeat(aString, len(texts))+rest+")V", append(args, others...)...)
	return made.Get(), err
}
