package bromo

import (
	"fmt"

	"github.com/bromovm/bromo/internal/startup/bundle"
)

// Bundle is an application's jars and the part of a JDK that they need, as bromoctl pack --bundle writes them.
// With one in [Config.Bundle], a program needs no JDK on the machine. Any number of VMs may share it.
type Bundle struct{ content *bundle.Bundle }

// OpenBundle checks a bundle's bytes, such as those of a go:embed variable, which must not change afterwards.
// The first VM unpacks it for all, so call it once. With a [Config.CacheDir], later runs of the program are spared that.
func OpenBundle(data []byte) (*Bundle, error) {
	content, err := bundle.FromBytes(data)
	if err != nil {
		return nil, fmt.Errorf("bromo: cannot use the bundle: %w", err)
	}
	return &Bundle{content}, nil
}
