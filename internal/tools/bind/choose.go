package bind

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/mutf8"
)

// choose lists the classes that the patterns match, or without any, those of some jars.
func (l library) choose(patterns, jars []string) (chosen []string, err error) {
	public := slices.DeleteFunc(slices.Sorted(maps.Keys(l)), func(name string) bool { return !l.isPublic(l[name]) })
	if len(patterns) == 0 {
		chosen = slices.DeleteFunc(public, func(name string) bool { return !slices.Contains(jars, l[name].jar) })
		if len(chosen) == 0 {
			return nil, errors.New("the jars hold no public class; if their dependencies do, choose some with --class")
		}
	}
	for _, pattern := range patterns {
		before := len(chosen)
		for _, name := range public {
			matches, err := path.Match(strings.ReplaceAll(pattern, "$", "."), strings.ReplaceAll(dotted(mutf8.ToUTF8(name)), "$", "."))
			if err != nil {
				return nil, fmt.Errorf("%q: %w", pattern, err)
			}
			if matches {
				chosen = append(chosen, name)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("no public class matches %q", pattern)
		}
	}
	return chosen, nil
}

// reach returns the chosen classes, and then those that their members and supertypes name, and so on. It goes on only
// within the jars of the chosen classes and their supertypes. Those are the library; past them lies all that it is built on.
func (l library) reach(chosen []string) (reached []string) {
	ownJars, seen := map[string]bool{}, map[string]bool{}
	add := func(t *javaType) {
		if c := l[t.name]; t.kind == 'L' && c != nil && !seen[t.name] && l.isPublic(c) {
			seen[t.name], reached = true, append(reached, t.name)
		}
	}
	for _, name := range chosen {
		add(classType(name))
		for _, super := range l.supertypes(l[name]) {
			if super.class != nil {
				ownJars[super.class.jar] = true
			}
		}
	}
	for i := 0; i < len(reached); i++ {
		c := l[reached[i]]
		if !ownJars[c.jar] {
			continue
		}
		for _, super := range l.supertypes(c) {
			super.walk(add)
		}
		for _, m := range l.members(c) {
			for _, t := range m.types {
				t.walk(add)
			}
		}
	}
	return reached
}
