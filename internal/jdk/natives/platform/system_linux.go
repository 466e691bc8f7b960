package platform

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/machine"
)

const systemName, nameOfAMD64 = "Linux", "amd64"

// fixedEncoding, if set, is the system's whatever the locale.
const fixedEncoding = ""

func registerContainers(r *binding.Registry) {
	c := r.Class("jdk/internal/platform/CgroupMetrics")
	c.Bind("isUseContainerSupport", "()Z", binding.Func0(func(e *binding.Env) (bool, error) { return e.Settings.Flags.IsOn("UseContainerSupport"), nil }))
	c.Bind("isContainerized0", "()Z", binding.Func0(func(e *binding.Env) (bool, error) { return e.Host.Machine.Limits() != machine.Limits{}, nil }))
	c.Bind("getTotalMemorySize0", "()J", binding.Func0(func(e *binding.Env) (int64, error) {
		memory, _ := e.Host.Machine.TotalMemory()
		return memory, nil
	}))
	c.Bind("getTotalSwapSize0", "()J", binding.Func0(func(e *binding.Env) (int64, error) {
		_, swap := e.Host.Machine.TotalMemory()
		return swap, nil
	}))
}
