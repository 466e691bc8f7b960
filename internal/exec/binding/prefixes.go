package binding

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/runtime/object"
)

// SetPrefixes gives the prefixes with which agents rename the natives that they wrap, in the order in which they do so.
func (r *Registry) SetPrefixes(prefixes []string) { r.prefixes.Store(&prefixes) }

// Unwrapped is the method whose name a native had before agents wrapped it, or else m.
func (r *Registry) Unwrapped(m *object.Method) *object.Method {
	prefixes := r.prefixes.Load()
	if prefixes == nil {
		return m
	}
	name := m.Name()
	for _, prefix := range slices.Backward(*prefixes) {
		name = strings.TrimPrefix(name, prefix)
	}
	if wrapper := m.Class().DeclaredMethod(name, m.Descriptor()); wrapper != nil && !wrapper.IsNative() {
		return wrapper
	}
	return m
}
