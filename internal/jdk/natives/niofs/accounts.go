//go:build linux

package niofs

import (
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The names of users and groups. The JDK takes an exception for "no name", and -1 for "no number".

func registerAccounts(c binding.Binder) {
	c.Bind("getpwuid", "(I)[B", binding.Func1(userName))
	c.Bind("getgrgid", "(I)[B", binding.Func1(groupName))
	c.Bind("getpwnam0", "(J)I", binding.Func1(userID))
	c.Bind("getgrnam0", "(J)I", binding.Func1(groupID))
}

func userName(e *binding.Env, id int32) (object.Object, error) {
	return text(e, func() (string, error) {
		user, err := e.Host.User(int(uint32(id)))
		if err != nil {
			return "", unix.ENOENT
		}
		return user.Username, nil
	})
}

func groupName(e *binding.Env, id int32) (object.Object, error) {
	return text(e, func() (string, error) {
		group, err := e.Host.Group(int(uint32(id)))
		if err != nil {
			return "", unix.ENOENT
		}
		return group.Name, nil
	})
}

func userID(e *binding.Env, name int64) (int32, error) {
	return number(e, func() (int, error) {
		if user, err := e.Host.UserNamed(cString(e, name)); err == nil {
			return strconv.Atoi(user.Uid)
		}
		return -1, nil
	})
}

func groupID(e *binding.Env, name int64) (int32, error) {
	return number(e, func() (int, error) {
		if group, err := e.Host.GroupNamed(cString(e, name)); err == nil {
			return strconv.Atoi(group.Gid)
		}
		return -1, nil
	})
}
