package link

import (
	"github.com/bromovm/bromo/internal/flow"
	"github.com/bromovm/bromo/internal/frame"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/thread"
	"github.com/bromovm/bromo/internal/throw"
)

// verify checks that each method's code is well formed enough to have reference maps.
func (r *Resolver) verify(_ *thread.Thread, c *object.Class) error {
	methods := c.Methods.Get()
	for i := range methods {
		if m := &methods[i]; !m.IsAbstract() && !m.IsNative() {
			if _, err := flow.Analyze(frame.FlowMethod(m)); err != nil {
				return throw.New(throw.Verify, "%s: %v", m, err)
			}
		}
	}
	return nil
}
