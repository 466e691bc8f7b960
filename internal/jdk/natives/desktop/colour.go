package desktop

import (
	"encoding/binary"
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/icc"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const colourException = "java/awt/color/CMMException"

// colours binds the colour management module. Java's locks keep a profile from changing while it is read.
type colours struct {
	profiles    table[profile]
	conversions table[conversion]
}

type profile struct{ Data icc.Profile }

// conversion is a transform, and what to make it from.
type conversion struct {
	Profiles []icc.Profile
	Intent   icc.Intent
	In, Out  icc.Layout

	once      sync.Once
	transform *icc.Transform
	err       error
}

// What the disposer is to release, in place of the address of a C function.
const (
	disposeProfile = iota + 1
	disposeConversion
)

func (c *colours) register(r *binding.Registry) {
	c.profiles.keep(r)
	c.conversions.keep(r)
	r.Class("sun/java2d/DefaultDisposerRecord").Bind("invokeNativeDispose", "(JJ)V", binding.Proc2(func(_ *env, kind, number int64) error {
		if kind == disposeProfile {
			c.profiles.remove(number)
		} else {
			c.conversions.remove(number)
		}
		return nil
	}))
	class := r.Class("sun/java2d/cmm/lcms/LCMS")
	class.Bind("loadProfileNative", "([BLjava/lang/Object;)J", binding.Func2(c.load))
	class.Bind("getProfileDataNative", "(J)[B", binding.Func1(func(e *env, number int64) (object.Object, error) {
		return c.read(e, number, func(p icc.Profile) []byte { return p })
	}))
	class.Bind("getTagNative", "(JI)[B", binding.Func2(func(e *env, number int64, tag int32) (object.Object, error) {
		return c.read(e, number, func(p icc.Profile) []byte { return p.Tag(signature(tag)) })
	}))
	class.Bind("setTagDataNative", "(JI[B)V", binding.Proc3(c.setTag))
	class.Bind("createNativeTransform", "([JIIILjava/lang/Object;)J", binding.Func5(c.link))
	class.Bind("colorConvert", "(JIIIIIILjava/lang/Object;Ljava/lang/Object;II)V", binding.Proc11(c.convert))
	class.Of(known.JDK26).Bind("colorConvert", "(JIIIIIILjava/lang/Object;Ljava/lang/Object;)V",
		binding.Proc9(func(e *env, number int64, width, height, srcAt, srcStride, dstAt, dstStride int32, src, dst handle) error {
			return c.convert(e, number, width, height, srcAt, srcStride, dstAt, dstStride, src, dst, 0, 0)
		}))
}

func signature(tag int32) string { return string(binary.BigEndian.AppendUint32(nil, uint32(tag))) }

// disposeWith has a peer released once its owner is unreachable.
func disposeWith(e *env, owner handle, kind, number int64) (int64, error) {
	_, err := e.CallStatic("sun/java2d/Disposer", "addRecord", "(Ljava/lang/Object;JJ)V", owner.Value(), object.Long(kind), object.Long(number))
	return number, err
}

func (c *colours) load(e *env, data, owner handle) (int64, error) {
	p, err := icc.Parse(elements[byte](data))
	if err != nil {
		return 0, throw.New(throw.IllegalArgument, "Invalid profile data")
	}
	return disposeWith(e, owner, disposeProfile, c.profiles.add(&profile{p}))
}

func (c *colours) read(e *env, number int64, part func(icc.Profile) []byte) (object.Object, error) {
	p, err := c.profiles.get(number)
	if err != nil {
		return object.Object{}, err
	}
	data := part(p.Data)
	if data == nil {
		return object.Object{}, throw.New(colourException, "ICC Profile tag signature not found")
	}
	return e.NewBytes(data)
}

func (c *colours) setTag(_ *env, number int64, tag int32, data handle) error {
	p, err := c.profiles.get(number)
	if err != nil {
		return err
	}
	changed, err := p.Data.WithTag(signature(tag), elements[byte](data))
	if err != nil {
		return throw.New(throw.IllegalArgument, "Can not write tag data.")
	}
	p.Data = changed
	return nil
}

// layoutOf decodes the word in which LCMSImageLayout describes a pixel.
func layoutOf(word int32) icc.Layout {
	isReversed, isRotated := word&(1<<10) != 0, word&(1<<14) != 0
	return icc.Layout{SampleSize: int(word & 7), Channels: int(word >> 3 & 15), Extra: int(word >> 7 & 7),
		Reversed: isReversed, ExtraFirst: isReversed != isRotated, Premultiplied: word&(1<<23) != 0}
}

func (c *colours) link(e *env, numbers handle, intent, in, out int32, owner handle) (int64, error) {
	v := &conversion{Intent: icc.Intent(intent), In: layoutOf(in), Out: layoutOf(out)}
	for _, number := range elements[int64](numbers) {
		p, err := c.profiles.get(number)
		if err != nil {
			return 0, err
		}
		v.Profiles = append(v.Profiles, p.Data)
	}
	e.Blocking(v.prepare)
	if v.err != nil {
		return 0, v.err
	}
	return disposeWith(e, owner, disposeConversion, c.conversions.add(v))
}

func (v *conversion) prepare() {
	v.once.Do(func() {
		v.transform, v.err = icc.NewTransform(v.Profiles, v.Intent, v.In, v.Out)
		if v.err != nil {
			v.err = throw.New(colourException, "Cannot get color transform: %v", v.err)
		}
	})
}

func (c *colours) convert(e *env, number int64, width, height, srcAt, srcStride, dstAt, dstStride int32, src, dst handle, _, _ int32) error {
	v, err := c.conversions.get(number)
	if err != nil {
		return err
	}
	v.prepare()
	const run = 1 << 13
	for y := 0; y < int(height) && v.err == nil; y++ {
		for x := 0; x < int(width); x += run {
			in := arrayBytes(src.Get())[int(srcAt)+y*int(srcStride)+x*v.In.Size():]
			out := arrayBytes(dst.Get())[int(dstAt)+y*int(dstStride)+x*v.Out.Size():]
			v.transform.Convert(in, out, min(run, int(width)-x))
			if err := pause(e); err != nil {
				return err
			}
		}
	}
	return v.err
}
