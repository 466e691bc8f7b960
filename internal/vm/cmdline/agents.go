package cmdline

import (
	"strings"

	"github.com/bromovm/bromo/internal/diag/jdwp"
)

// agent applies one of the options that name an agent.
func (p *vmParser) agent(name, value, typed string) error {
	library, options, _ := strings.Cut(value, "=")
	switch {
	case name == "-javaagent":
		p.Agents = append(p.Agents, value)
	case name == "-agentlib" && library == "instrument":
		p.Agents = append(p.Agents, options)
	case name == "-agentlib" && library == "jdwp":
		return p.debugger(options)
	case name == "-Xrunjdwp":
		return p.debugger(value)
	default:
		return vmError("Bromo has no JVMTI, and so loads no native agent: %s", typed)
	}
	return nil
}

func (p *vmParser) debugger(text string) (err error) {
	if p.Debugger != nil {
		return initializationError("Cannot load this JVM TI agent twice, check your java command line for duplicate jdwp options.")
	}
	if p.Debugger, err = jdwp.ParseOptions(text); err != nil {
		return Error("ERROR: JDWP " + err.Error())
	}
	p.Diagnostics.Steppable = true
	return nil
}

// addToolModules resolves the modules that the tools need, whatever the program does. A snapshot's modules are fixed.
func (p *vmParser) addToolModules() error {
	if p.Agents != nil && p.Snapshot == "" {
		return p.moduleOption("--add-modules", "java.instrument")
	}
	return nil
}
