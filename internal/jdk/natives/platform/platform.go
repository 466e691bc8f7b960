//go:build linux

// Package platform implements the natives that tell Java about the machine and its user.
package platform

import (
	"os/user"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	r.Class(rawProperties).Bind("platformProperties", "()[Ljava/lang/String;", binding.Func0(platformProperties))
	r.Class("com/sun/security/auth/module/UnixSystem").Bind("getUnixInfo", "()V", binding.Proc1(describeAccount))
	registerTimeZone(r)
	registerPreferences(r)

	c := r.Class("jdk/internal/platform/CgroupMetrics")
	c.Bind("isUseContainerSupport", "()Z", oscall.Constant(true))
	c.Bind("isContainerized0", "()Z", binding.Func0(func(e *binding.Env) (bool, error) { return e.Host.Limits() != host.Limits{}, nil }))
	c.Bind("getTotalMemorySize0", "()J", binding.Func0(func(e *binding.Env) (int64, error) {
		memory, _ := e.Host.MachineMemory()
		return memory, nil
	}))
	c.Bind("getTotalSwapSize0", "()J", binding.Func0(func(e *binding.Env) (int64, error) {
		_, swap := e.Host.MachineMemory()
		return swap, nil
	}))
}

// account describes the process's user, or is nil if the user has no name.
func account(e *binding.Env) (u *user.User) {
	e.Blocking(func() { u, _ = e.Host.User(e.Host.UserID()) })
	return u
}

func describeAccount(e *binding.Env, this object.Handle) error {
	group, further, err := e.Host.GroupIDs()
	if err != nil {
		return err
	}
	object.SetField(this.Get(), known.UnixSystemUID, int64(e.Host.UserID()))
	object.SetField(this.Get(), known.UnixSystemGID, int64(group))
	ids := make([]int64, len(further))
	for i, id := range further {
		ids[i] = int64(id)
	}
	groups, err := oscall.NewArray(e, ids...)
	if err != nil {
		return err
	}
	this.Get().SetField(known.UnixSystemGroups, groups)
	if u := account(e); u != nil {
		name, err := e.NewString(u.Username)
		if err != nil {
			return err
		}
		this.Get().SetField(known.UnixSystemUsername, name)
	}
	return nil
}
