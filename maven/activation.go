package maven

import (
	"strings"

	"github.com/git-pkgs/pom"
)

// systemProperties are those that POMs ask about. The platform is the one that Bromo runs on, wherever the build does,
// so that one list of coordinates gives one class path.
func systemProperties(javaVersion string) map[string]string {
	feature, _, _ := strings.Cut(javaVersion, ".")
	return map[string]string{"java.version": javaVersion, "java.specification.version": feature, "os.name": "Linux", "os.arch": "amd64",
		// These come from an extension that most projects with native code use.
		"os.detected.name": "linux", "os.detected.arch": "x86_64", "os.detected.classifier": "linux-x86_64"}
}

// isActive reports whether a profile has conditions, and meets them all.
func isActive(a pom.Activation, system map[string]string) bool {
	tested, met := false, true
	test := func(condition string, holds func(string) bool) {
		if condition = strings.TrimSpace(condition); condition != "" {
			wanted, negated := strings.CutPrefix(condition, "!")
			tested, met = true, met && holds(wanted) != negated
		}
	}
	test(a.JDK, func(wanted string) bool {
		if !isRange(wanted) {
			return strings.HasPrefix(system["java.version"], wanted)
		}
		if !strings.ContainsAny(wanted, "])") { // Maven accepts one that is left open
			wanted += ")"
		}
		versions, _ := parseRange(wanted) // a bad one contains nothing
		return versions.contains(system["java.version"])
	})
	test(a.OS.Name, func(wanted string) bool { return strings.EqualFold(wanted, system["os.name"]) })
	test(a.OS.Arch, func(wanted string) bool { return strings.EqualFold(wanted, system["os.arch"]) })
	test(a.OS.Family, func(wanted string) bool {
		return strings.EqualFold(wanted, "unix") || strings.EqualFold(wanted, "linux")
	})

	property := func(name string) string {
		if strings.HasPrefix(name, "os.detected.") { // a project that merely depends on one has no such extension
			return ""
		}
		return system[name]
	}
	if name := strings.TrimSpace(a.Property.Name); strings.TrimSpace(a.Property.Value) == "" {
		test(name, func(name string) bool { return property(name) != "" })
	} else {
		test(a.Property.Value, func(wanted string) bool { return property(strings.TrimPrefix(name, "!")) == wanted })
	}
	return tested && met
}
