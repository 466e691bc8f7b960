package debug

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/diag/listing"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/tools/near"
)

// Target is a place in a program: a runtime routine, or a bytecode of the methods of some name.
type Target struct {
	text     string
	routines []masm.Routine

	class, method, descriptor string
	bci                       int

	mu      sync.Mutex
	found   bool
	absent  error    // why the class, once loaded, did not have it
	classes []string // all that were loaded
}

// ParseTarget reads Class.method, which a descriptor and then :bci may follow, or the name of a routine.
func ParseTarget(text string) (*Target, error) {
	t := &Target{text: text}
	name, bci, hasBCI := strings.Cut(text, ":")
	if i := strings.IndexByte(name, '('); i >= 0 {
		name, t.descriptor = name[:i], name[i:]
	}
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return t, t.findRoutine()
	}
	t.class, t.method = strings.ReplaceAll(name[:dot], "/", "."), name[dot+1:]
	n, err := strconv.ParseUint(bci, 10, 16)
	if t.bci = int(n); hasBCI && err != nil || t.class == "" || t.method == "" {
		return nil, fmt.Errorf("%q is not of the form Class.method, Class.method(descriptor) or Class.method:bci", text)
	}
	return t, nil
}

func (t *Target) findRoutine() error {
	var names []string
	for r := range stubs.Routines {
		if name := stubs.RoutineName(r); routines.IsWalkableIn(r) && r != stubs.Step {
			if names = append(names, name); strings.EqualFold(name, t.text) {
				t.routines = append(t.routines, r)
			}
		}
	}
	if t.routines == nil {
		return fmt.Errorf("%q is neither Class.method nor a runtime routine.%s\nThe routines are %s",
			t.text, near.Hint(t.text, names), strings.Join(slices.Compact(names), ", "))
	}
	return nil
}

// IsAllocation reports whether the target is a routine that generated code calls only when its buffer is used up.
func (t *Target) IsAllocation() bool {
	return slices.Contains(t.routines, stubs.NewInstance) || slices.Contains(t.routines, stubs.NewArray)
}

// Mark marks the target's methods in a new class as watched. It fails if this is the class, and they are not in it.
func (t *Target) Mark(c *object.Class) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	name := mutf8.ToUTF8(c.String())
	if t.classes = append(t.classes, name); name != t.class {
		return nil
	}
	var names, places []string
	methods := c.Methods.Get()
	for i := range methods {
		m := &methods[i]
		method, descriptor := mutf8.ToUTF8(m.Name()), mutf8.ToUTF8(m.Descriptor())
		if names = append(names, listing.Printable(m.Name())); method != t.method {
			continue
		}
		starts := []string{"0"}
		for _, line := range listing.Code(c.Pool(), m.Code().Bytes) {
			starts = append(starts, strconv.Itoa(line.BCI))
		}
		places = append(places, fmt.Sprintf("%s, with bytecodes at %s", listing.Printable(m.Name()+m.Descriptor()), strings.Join(slices.Compact(starts), " ")))
		if strings.HasPrefix(descriptor, t.descriptor) && slices.Contains(starts, strconv.Itoa(t.bci)) {
			m.Marks, t.found = m.Marks|object.Watched, true
		}
	}
	switch {
	case t.found:
		return nil
	case places != nil:
		t.absent = fmt.Errorf("there is no %s. The class has\n  %s", t.text, strings.Join(places, "\n  "))
	default:
		t.absent = fmt.Errorf("%s declares no method %s.%s", t.class, t.method, near.Hint(t.method, names))
	}
	return t.absent
}

// Missed explains why a program that has ended never came to the target. If the class was loaded, the error ends with
// what did not happen.
func (t *Target) Missed(what string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.absent != nil {
		return t.absent
	}
	if t.routines == nil && !t.found {
		return fmt.Errorf("the program loaded no class %s.%s", t.class, near.Hint(t.class, t.classes))
	}
	return fmt.Errorf("the program ended, and %s %s", t.text, what)
}
