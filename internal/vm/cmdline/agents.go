package cmdline

import "strings"

// agent applies one of the options that name an agent.
func (p *vmParser) agent(name, value, typed string) error {
	library, options, _ := strings.Cut(value, "=")
	switch {
	case name == "-javaagent":
		p.Agents = append(p.Agents, value)
	case name == "-agentlib" && library == "instrument":
		p.Agents = append(p.Agents, options)
	default:
		return vmError("Bromo has no JVMTI, and so loads no native agent: %s", typed)
	}
	return nil
}

// addToolModules resolves the modules that the tools need, whatever the program does. A snapshot's modules are fixed.
func (p *vmParser) addToolModules() error {
	if p.Agents != nil && p.Snapshot == "" {
		return p.moduleOption("--add-modules", "java.instrument")
	}
	return nil
}
