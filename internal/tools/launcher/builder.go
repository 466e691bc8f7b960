package launcher

// The command makes an application's snapshot in a process of its own, which it starts as it ends.

import (
	"context"
	"os"

	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/startup/bootcache"
	"github.com/bromovm/bromo/internal/startup/bundle"
)

// builderVariable, in the environment, names the list that the command is to serve in place of running a program.
const builderVariable = "BROMO_BUILD_SNAPSHOT"

func startBuilder(list string) {
	if self, err := bundle.Executable(); err == nil {
		_ = processes.Detach(self, append(os.Environ(), builderVariable+"="+list)) // the cache is only ever a help
	}
}

func isBuilder() bool { return os.Getenv(builderVariable) != "" }

func build(files host.Files) error {
	return bootcache.Build(context.Background(), bootcache.UserDir(), os.Getenv(builderVariable), files)
}
