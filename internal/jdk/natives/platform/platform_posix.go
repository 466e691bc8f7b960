//go:build linux || darwin

package platform

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerOwn(r *binding.Registry) {
	r.Class("com/sun/security/auth/module/UnixSystem").Bind("getUnixInfo", "()V", binding.Proc1(describeAccount))
	registerPreferences(r)
	registerContainers(r)
}

func describeAccount(e *binding.Env, this object.Handle) error {
	identity := e.Host.Machine.Identity()
	object.SetField(this.Get(), known.UnixSystemUID, int64(identity.User))
	object.SetField(this.Get(), known.UnixSystemGID, int64(identity.Group))
	ids := make([]int64, len(identity.Groups))
	for i, id := range identity.Groups {
		ids[i] = int64(id)
	}
	groups, err := oscall.NewArray(e, ids...)
	if err != nil {
		return err
	}
	this.Get().SetField(known.UnixSystemGroups, groups)
	var account machine.Account
	e.Blocking(func() { account, _ = e.Host.Machine.Account(machine.Users, identity.User) })
	if account.Name == "" {
		return nil
	}
	name, err := e.NewString(account.Name)
	this.Get().SetField(known.UnixSystemUsername, name)
	return err
}
