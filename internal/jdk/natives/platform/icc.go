//go:build linux

package platform

import (
	"encoding/binary"
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// An ICC profile is a header, a count of tags, and for each tag its signature, offset and size.
const (
	iccMagicAt, iccMagic = 36, "acsp"
	iccHeaderSize        = 128
	iccTagsAt            = iccHeaderSize + 4
	iccTagSize           = 12
	iccHeaderTag         = 'h'<<24 | 'e'<<16 | 'a'<<8 | 'd' // how the JDK asks for the header
)

// iccProfiles holds colour profiles as data, which is all that writing a PDF or a PNG needs. They stay for the life
// of the VM, but each only once, however often it is loaded.
type iccProfiles struct {
	mu      sync.Mutex
	numbers map[string]int64 // from 1
	all     []string
}

func registerICC(r *binding.Registry) {
	p, c := &iccProfiles{numbers: map[string]int64{}}, r.Class("sun/java2d/cmm/lcms/LCMS")
	binding.Keep(r, func() map[string]int64 { return p.numbers }, func(_ *binding.Env, numbers map[string]int64) {
		p.numbers, p.all = numbers, make([]string, len(numbers))
		for profile, number := range numbers {
			p.all[number-1] = profile
		}
	})
	c.Bind("loadProfileNative", "([BLjava/lang/Object;)J", binding.Func2(p.load))
	c.Bind("getProfileDataNative", "(J)[B", binding.Func1(func(e *binding.Env, number int64) (object.Object, error) {
		return e.NewBytes(p.data(number))
	}))
	c.Bind("getTagNative", "(JI)[B", binding.Func2(func(e *binding.Env, number int64, signature int32) (object.Object, error) {
		tag, found := iccTag(p.data(number), uint32(signature))
		if !found {
			return object.Object{}, throw.New("java/awt/color/CMMException", "ICC Profile tag signature not found")
		}
		return e.NewBytes(tag)
	}))
	c.Bind("createNativeTransform", "([JIIILjava/lang/Object;)J", binding.Func5(
		func(*binding.Env, object.Handle, int32, int32, int32, object.Handle) (int64, error) {
			return 0, throw.New(throw.UnsatisfiedLink, "converting colours between ICC profiles")
		}))
}

func (p *iccProfiles) load(_ *binding.Env, array, _ object.Handle) (int64, error) {
	data := string(array.Get().Bytes())
	if len(data) < iccTagsAt || data[iccMagicAt:][:len(iccMagic)] != iccMagic {
		return 0, throw.New(throw.IllegalArgument, "Invalid profile data")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.numbers[data] == 0 {
		p.all = append(p.all, data)
		p.numbers[data] = int64(len(p.all))
	}
	return p.numbers[data], nil
}

func (p *iccProfiles) data(number int64) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return []byte(p.all[number-1])
}

func iccTag(profile []byte, signature uint32) ([]byte, bool) {
	if signature == iccHeaderTag {
		return profile[:iccHeaderSize], true
	}
	word := func(at int) uint64 { return uint64(binary.BigEndian.Uint32(profile[at:])) }
	for at, left := iccTagsAt, word(iccHeaderSize); left > 0 && at+iccTagSize <= len(profile); at, left = at+iccTagSize, left-1 {
		if start, size := word(at+4), word(at+8); word(at) == uint64(signature) && start+size <= uint64(len(profile)) {
			return profile[start : start+size], true
		}
	}
	return nil, false
}
