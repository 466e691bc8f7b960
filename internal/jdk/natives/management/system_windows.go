package management

import (
	"github.com/bromovm/bromo/internal/exec/binding"
)

func bindSystem(r *binding.Registry) {
	c := r.Class("com/sun/management/internal/OperatingSystemImpl")
	c.Setup("initialize0")
	c.Bind("getTotalMemorySize0", "()J", getter(func(e *binding.Env) int64 { return e.Host.Machine.Memory().Total }))
	c.Bind("getFreeMemorySize0", "()J", getter(func(e *binding.Env) int64 { return e.Host.Machine.Memory().Free }))
	c.Bind("getTotalSwapSpaceSize0", "()J", getter(func(e *binding.Env) int64 { return e.Host.Machine.Memory().CommitLimit }))
	c.Bind("getFreeSwapSpaceSize0", "()J", getter(func(e *binding.Env) int64 { return e.Host.Machine.Memory().CommitFree }))
	c.Bind("getCommittedVirtualMemorySize0", "()J", getter(func(e *binding.Env) int64 {
		if size, err := e.Host.Machine.CommittedMemory(); err == nil {
			return size
		}
		return unknown
	}))
	c.Bind("getProcessCpuTime0", "()J", getter(func(e *binding.Env) int64 { return int64(e.Host.Machine.CPUTime()) }))

	meters := &loadMeters{last: map[string]cpuSample{}}
	c.Bind("getCpuLoad0", "()D", getter(func(e *binding.Env) float64 {
		busy, total := e.Host.Machine.SystemTimes()
		return meters.since("cpu", cpuSample{busy, total})
	}))
	c.Bind("getProcessCpuLoad0", "()D", getter(func(e *binding.Env) float64 {
		_, total := e.Host.Machine.SystemTimes()
		return meters.since("process", cpuSample{e.Host.Machine.CPUTime(), total})
	}))
}
