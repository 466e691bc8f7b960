//go:build linux

package niofs

import (
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
)

// The names of users and groups. The JDK takes an exception for "no name", and -1 for "no number".

func registerAccounts(c native.Binder) {
	c.Bind("getpwuid", "(I)[B", native.Func1(userName))
	c.Bind("getgrgid", "(I)[B", native.Func1(groupName))
	c.Bind("getpwnam0", "(J)I", native.Func1(userID))
	c.Bind("getgrnam0", "(J)I", native.Func1(groupID))
}

func userName(e *native.Env, id int32) (object.Object, error) {
	return text(e, func() (string, error) {
		user, err := e.Host.User(int(uint32(id)))
		if err != nil {
			return "", unix.ENOENT
		}
		return user.Username, nil
	})
}

func groupName(e *native.Env, id int32) (object.Object, error) {
	return text(e, func() (string, error) {
		group, err := e.Host.Group(int(uint32(id)))
		if err != nil {
			return "", unix.ENOENT
		}
		return group.Name, nil
	})
}

func userID(e *native.Env, name int64) (int32, error) {
	return number(e, func() (int, error) {
		if user, err := e.Host.UserNamed(cString(e, name)); err == nil {
			return strconv.Atoi(user.Uid)
		}
		return -1, nil
	})
}

func groupID(e *native.Env, name int64) (int32, error) {
	return number(e, func() (int, error) {
		if group, err := e.Host.GroupNamed(cString(e, name)); err == nil {
			return strconv.Atoi(group.Gid)
		}
		return -1, nil
	})
}
