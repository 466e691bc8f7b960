//go:build linux || darwin || windows

// Package platform implements the natives that tell Java about the machine and its user.
//
// Reaches: Descriptors, Files, Machine.
package platform

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	r.Class(rawProperties).Bind("platformProperties", "()[Ljava/lang/String;", binding.Func0(platformProperties))
	registerTimeZone(r)
	registerOwn(r)
}

func registerTimeZone(r *binding.Registry) {
	c := r.Class("java/util/TimeZone")
	c.Bind("getSystemTimeZoneID", "(Ljava/lang/String;)Ljava/lang/String;", binding.Func1(
		func(e *binding.Env, _ object.Handle) (object.Object, error) {
			return answer(e, func(h *host.Host) string { return zoneName(h, e.Settings.JavaHome) })
		}))
	c.Bind("getSystemGMTOffsetID", "()Ljava/lang/String;", binding.Func0(
		func(e *binding.Env) (object.Object, error) { return answer(e, zoneOffset) }))
}

func answer(e *binding.Env, ask func(*host.Host) string) (object.Object, error) {
	var text string
	if e.Blocking(func() { text = ask(e.Host) }); text == "" {
		return object.Object{}, nil
	}
	return e.NewString(text)
}
