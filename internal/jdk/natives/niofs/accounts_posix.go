//go:build linux || darwin

package niofs

// The names of users and groups. The JDK takes an exception for "no name", and -1 for "no number".

import (
	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerAccounts(c binding.Binder) {
	c.Bind("getpwuid", "(I)[B", accountName(machine.Users))
	c.Bind("getgrgid", "(I)[B", accountName(machine.Groups))
	c.Bind("getpwnam0", "(J)I", accountID(machine.Users))
	c.Bind("getgrnam0", "(J)I", accountID(machine.Groups))
}

func accountName(db machine.Database) binding.Function {
	return binding.Func1(func(e *binding.Env, id int32) (object.Object, error) {
		return text(e, func() (string, error) {
			if account, found := e.Host.Machine.Account(db, int(uint32(id))); found {
				return account.Name, nil
			}
			return "", unix.ENOENT
		})
	})
}

func accountID(db machine.Database) binding.Function {
	return binding.Func1(func(e *binding.Env, name int64) (int32, error) {
		return number(e, func() (int, error) {
			if account, found := e.Host.Machine.AccountNamed(db, cString(e, name)); found {
				return account.ID, nil
			}
			return -1, nil
		})
	})
}
