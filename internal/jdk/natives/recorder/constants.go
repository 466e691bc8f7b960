package recorder

// A constant is encoded when an event first refers to it in a chunk, so nothing here outlives a class. All of this
// needs Recorder.mu.

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

type constants struct {
	pending jfr.Constants
	keys    map[identity]jfr.Key
	// stacks go by the addresses of their methods, and so are forgotten when a class is unloaded.
	stacks  map[string]jfr.Key
	lastKey jfr.Key
	// epoch counts the times that all were forgotten. An event that straddles one is written again.
	epoch int
	// strings is the JDK's StringPool, which must then forget its own.
	strings *object.Class
	walked  []byte // kept for its capacity
}

type identity struct {
	typeName, text string
	number         int64
}

// forgetConstants needs a running thread.
func (c *constants) forgetConstants() {
	c.pending, c.keys, c.stacks = jfr.Constants{}, nil, nil
	if c.epoch++; c.strings != nil {
		object.SetStatic(c.strings, known.StringPoolGeneration, int16(c.epoch))
	}
}

// constant returns a constant's key. One that has only a number keeps that as its key in every chunk.
func (r *Recorder) constant(id identity, describe func() jfr.Values) jfr.Key {
	key, isKnown := r.keys[id]
	if isKnown {
		return key
	}
	if key = jfr.Key(id.number); id.text != "" || key == 0 {
		r.lastKey++
		key = r.lastKey
	}
	if r.keys == nil {
		r.keys = map[identity]jfr.Key{}
	}
	r.keys[id] = key
	r.pending.Add(r.types[id.typeName], key, describe())
	return key
}

// label is a constant whose one field is a text.
func (r *Recorder) label(kind, text string) jfr.Key {
	name := "jdk.types." + kind
	return r.constant(identity{typeName: name, text: text}, func() jfr.Values { return jfr.Values{r.types[name].Fields[0].Name: text} })
}

// symbol is null for an empty text.
func (r *Recorder) symbol(text string) jfr.Key {
	if text == "" {
		return 0
	}
	return r.label("Symbol", string([]byte(mutf8.ToUTF8(text)))) // the text may lie among a class's metadata
}

func idOf(javaThread object.Object) int64 { return object.GetField[int64](javaThread, known.ThreadTID) }

func (r *Recorder) isExcluded(javaThread object.Object) bool {
	if javaThread.IsNull() || javaThread.Field(known.ThreadName).IsNull() { // it is the VM's own, or is being made
		return true
	}
	_, isExcluded := r.excluded.Load(idOf(javaThread))
	return isExcluded
}

func (r *Recorder) threadKey(javaThread object.Object) jfr.Key {
	if javaThread.IsNull() {
		return 0
	}
	return r.constant(identity{typeName: jfr.ThreadType, number: idOf(javaThread)}, func() jfr.Values {
		name, holder := javaThread.Field(known.ThreadName).Text(), javaThread.Field(known.ThreadHolder)
		values := jfr.Values{"javaName": name, "javaThreadId": idOf(javaThread), "virtual": holder.IsNull()}
		if holder.IsNull() {
			values["group"] = r.constant(identity{typeName: groupType, text: "virtual"}, func() jfr.Values { return jfr.Values{"name": "VirtualThreads"} })
		} else { // a goroutine has no number of the system's
			values["osName"], values["osThreadId"], values["group"] = name, idOf(javaThread), r.groupKey(holder.Field(known.FieldHolderGroup))
		}
		return values
	})
}

const groupType = "jdk.types.ThreadGroup"

func (r *Recorder) groupKey(group object.Object) jfr.Key {
	if group.IsNull() {
		return 0
	}
	parent, name := r.groupKey(group.Field(known.ThreadGroupParent)), group.Field(known.ThreadGroupName).Text()
	return r.constant(identity{groupType, "/" + name, int64(parent)}, func() jfr.Values { return jfr.Values{"parent": parent, "name": name} })
}

func (r *Recorder) classKey(c *object.Class) jfr.Key {
	if c == nil {
		return 0
	}
	return r.constant(identity{typeName: "java.lang.Class", number: int64(c.Serial)}, func() jfr.Values {
		return jfr.Values{"classLoader": r.loaderKey(c.DefiningLoader()), "name": r.symbol(c.Name()), "package": r.packageKey(c),
			"modifiers": int64(c.Flags), "hidden": c.Is(object.Hidden)}
	})
}

func (r *Recorder) loaderKey(l *object.Loader) jfr.Key {
	return r.constant(identity{typeName: "jdk.types.ClassLoader", number: int64(l.Unnamed.Get().Serial)}, func() jfr.Values {
		if l.IsBoot() {
			return jfr.Values{"name": r.symbol("bootstrap")}
		}
		return jfr.Values{"type": r.classKey(l.Object().Class()), "name": r.symbol(l.Object().Get().Field(known.ClassLoaderName).Text())}
	})
}

func (r *Recorder) packageKey(c *object.Class) jfr.Key {
	module, name := c.Module.Get(), r.symbol(c.Package())
	if name == 0 {
		return 0
	}
	return r.constant(identity{"jdk.types.Package", "/" + c.Package(), int64(module.Serial)}, func() jfr.Values {
		return jfr.Values{"name": name, "exported": r.services.Loaders.IsExported(module, c.Package()),
			"module": r.constant(identity{typeName: "jdk.types.Module", number: int64(module.Serial)}, func() jfr.Values {
				return jfr.Values{"name": r.symbol(module.Name.String()), "version": r.symbol(module.Version.String()), "classLoader": r.loaderKey(module.Loader.Get())}
			})}
	})
}

func (r *Recorder) methodKey(m *object.Method) jfr.Key {
	return r.constant(identity{typeName: "jdk.types.Method", number: int64(m.Class().Serial)<<16 | int64(m.Index())}, func() jfr.Values {
		return jfr.Values{"type": r.classKey(m.Class()), "name": r.symbol(m.Name()), "descriptor": r.symbol(m.Descriptor()),
			"modifiers": int64(m.Flags), "hidden": m.Is(object.HiddenFrame)}
	})
}

// frameFilter names the methods that are left off the top of a stack. An empty method stands for all of a class.
type frameFilter struct{ class, method string }

func (f frameFilter) matches(m *object.Method) bool {
	return f.class == m.Class().Name() && (f.method == "" || f.method == m.Name())
}

// The ways in which a method runs.
const (
	interpreted = iota
	compiled
	inlined
	native
)

// eachMethod is CurrentActivations, with the way in which each runs.
func eachMethod(t *thread.Thread, yield func(m *object.Method, bci, way int) bool) {
	end := frame.AddressOf(t.Block)
	if m := t.Carried(); m != nil {
		end = m.Entered.SP
	}
	for f := range frame.WalkBelow(t.Range(), t.Anchor, end) {
		switch kind := f.Kind(); {
		case kind == frame.Compiled:
			left := f.Site().Scopes
			for scope := range f.Site().State {
				if left--; !yield(scope.Method.Get(), int(scope.BCI), compiled+int(min(left, 1))) {
					return
				}
			}
		case kind != frame.Interpreted || f.Method().Is(object.Polymorphic):
		case f.Method().IsNative() && !yield(f.Method(), 0, native), !f.Method().IsNative() && !yield(f.Method(), f.BCI(), interpreted):
			return
		}
	}
}

// stackKey is the thread's stack, less so many of its innermost methods, and then those that filters name.
func (r *Recorder) stackKey(t *thread.Thread, skip int, filters []frameFilter) jfr.Key {
	const wordSize, defaultDepth = 8, 64
	words, room := r.walked[:0], cmp.Or(int(r.stackDepth.Load()), defaultDepth)
	eachMethod(t, func(m *object.Method, bci, way int) bool {
		if skip--; skip < 0 && (len(words) > 0 || !slices.ContainsFunc(filters, func(f frameFilter) bool { return f.matches(m) })) {
			words = binary.LittleEndian.AppendUint64(words, uint64(arena.PtrTo(m))|uint64(bci)<<32|uint64(way)<<48)
		}
		return len(words) <= room*wordSize // one more shows that it is cut short
	})
	if r.walked = words; len(words) == 0 || r.stacks[string(words)] != 0 {
		return r.stacks[string(words)]
	}
	var frames []jfr.Values
	for word := range slices.Chunk(words[:min(len(words), room*wordSize)], wordSize) {
		bits := binary.LittleEndian.Uint64(word)
		m, bci := arena.Ptr[object.Method](bits).In(t.Range()), int(uint16(bits>>32))
		frames = append(frames, jfr.Values{"method": r.methodKey(m), "lineNumber": int64(uint32(max(m.Line(bci), -1))), "bytecodeIndex": int64(bci),
			"type": r.label("FrameType", [...]string{interpreted: "Interpreted", compiled: "JIT compiled", inlined: "Inlined", native: "Native"}[bits>>48])})
	}
	if r.lastKey++; r.stacks == nil {
		r.stacks = map[string]jfr.Key{}
	}
	r.stacks[string(words)] = r.lastKey
	r.pending.Add(r.types[jfr.StackTraceType], r.lastKey, jfr.Values{"truncated": len(words) > room*wordSize, "frames": frames})
	return r.lastKey
}
