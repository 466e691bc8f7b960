package lang

import (
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerVM(r *binding.Registry) {
	c := r.Class("jdk/internal/misc/VM")
	c.Setup("initialize")
	account := func(name string, id func(machine.Identity) int) {
		c.Bind(name, "()J", query(func(e *binding.Env) int64 { return int64(id(e.Host.Machine.Identity())) }))
	}
	account("getuid", func(i machine.Identity) int { return i.User })
	account("geteuid", func(i machine.Identity) int { return i.EffectiveUser })
	account("getgid", func(i machine.Identity) int { return i.Group })
	account("getegid", func(i machine.Identity) int { return i.EffectiveGroup })
	c.Bind("getNanoTimeAdjustment", "(J)J", pure(nanosSince))
	c.Bind("getRuntimeArguments", "()[Ljava/lang/String;", binding.Func0(func(e *binding.Env) (object.Object, error) {
		return e.NewStrings(e.Settings.Arguments)
	}))

	r.Class("jdk/internal/util/SystemProps$Raw").Bind("vmProperties", "()[Ljava/lang/String;", binding.Func0(func(e *binding.Env) (object.Object, error) {
		var pairs []string
		for _, p := range e.Settings.Properties {
			pairs = append(pairs, p.Key, p.Value)
		}
		return e.NewStrings(pairs)
	}))
	r.Class("jdk/internal/misc/PreviewFeatures").Bind("isPreviewEnabled", "()Z", query(func(e *binding.Env) bool { return e.Settings.EnablePreview }))

	// There is no class-data archive, and these are the answers that mean so.
	c = r.Class("jdk/internal/misc/CDS")
	c.Bind("getCDSConfigStatus", "()I", query(func(*binding.Env) int32 { return 0 }))
	c.Bind("getRandomSeedForDumping", "()J", query(func(*binding.Env) int64 { return 0 }))
	c.Bind("initializeFromArchive", "(Ljava/lang/Class;)V", binding.Proc1(func(*binding.Env, object.Handle) error { return nil }))
	c.Bind("needsClassInitBarrier0", "(Ljava/lang/Class;)Z", binding.Func1(func(*binding.Env, object.Handle) (bool, error) { return false, nil }))
}

// nanosSince is the time since a second of the epoch, or -1 if that is too far off for a long.
func nanosSince(second int64) int64 {
	const farthest = 1 << 32
	now := time.Now()
	if second <= now.Unix()-farthest || second >= now.Unix()+farthest {
		return -1
	}
	return (now.Unix()-second)*int64(time.Second) + int64(now.Nanosecond())
}
