package jdwp

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/bromovm/bromo/internal/classes/redefine"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// exchange is one command and its reply, on the agent's own thread.
type exchange struct {
	*Agent
	env *binding.Env
	in  reader
	out writer

	from     *link
	packetID uint32
	// isDeferred says that another thread will reply, and then is for what must follow the reply.
	isDeferred bool
	then       func()
	isLast     bool
	stepped    object.Handle      // the thread of a step that is being requested
	copied     *continuation.Copy // the frames of a virtual thread
}

type commandNumber struct{ set, command uint8 }

// commands are numbered as in the specification.
func commands() map[commandNumber]func(*exchange) {
	type x = exchange
	return map[commandNumber]func(*exchange){
		{1, 1}: (*x).version, {1, 2}: (*x).classesBySignature, {1, 3}: func(x *x) { x.allClasses(false) }, {1, 4}: (*x).allThreads,
		{1, 5}: (*x).topGroups, {1, 6}: func(x *x) { x.isLast = true }, {1, 7}: (*x).idSizes, {1, 8}: (*x).suspendVM, {1, 9}: (*x).resumeVM,
		{1, 10}: (*x).exit, {1, 11}: (*x).createString, {1, 12}: func(x *x) { x.capabilities(7) }, {1, 13}: (*x).classPaths,
		{1, 14}: (*x).disposeObjects, {1, 15}: func(x *x) { x.from.holdEvents(true) }, {1, 16}: func(x *x) { x.from.holdEvents(false) },
		{1, 17}: func(x *x) { x.capabilities(32) }, {1, 18}: (*x).redefineClasses, {1, 19}: func(x *x) { x.in.string() },
		{1, 20}: func(x *x) { x.allClasses(true) }, {1, 21}: (*x).instanceCounts, {1, 22}: (*x).allModules,

		{2, 1}: func(x *x) { x.signature(x.class(), false) }, {2, 2}: (*x).classLoader, {2, 3}: (*x).modifiers, {2, 4}: func(x *x) { x.fields(false) },
		{2, 5}: func(x *x) { x.methods(false) }, {2, 6}: (*x).getStatics, {2, 7}: (*x).sourceFile, {2, 8}: (*x).nestedTypes,
		{2, 9}: func(x *x) { x.out.int(statusOf(x.class())) }, {2, 10}: (*x).interfaces, {2, 11}: func(x *x) { x.out.handle(x.class().Mirror()) },
		{2, 12}: (*x).sourceMap, {2, 13}: func(x *x) { x.signature(x.class(), true) }, {2, 14}: func(x *x) { x.fields(true) },
		{2, 15}: func(x *x) { x.methods(true) }, {2, 16}: (*x).instances, {2, 17}: (*x).classVersion, {2, 18}: (*x).constantPool,
		{2, 19}: func(x *x) { x.out.handle(x.class().Module.Get().Object()) },

		{3, 1}: (*x).superclass, {3, 2}: (*x).setStatics, {3, 3}: (*x).invokeStatic, {3, 4}: (*x).newInstance,
		{4, 1}: (*x).newArray,
		{5, 1}: (*x).invokeStatic,

		{6, 1}: (*x).lineTable, {6, 2}: func(x *x) { x.variableTable(false) }, {6, 3}: (*x).bytecodes, {6, 4}: (*x).isObsolete,
		{6, 5}: func(x *x) { x.variableTable(true) },

		{9, 1}: func(x *x) { x.out.taggedClass(x.object().Class()) }, {9, 2}: (*x).getFields, {9, 3}: (*x).setFields, {9, 5}: (*x).monitorInfo,
		{9, 6}: (*x).invokeOnObject, {9, 7}: (*x).disableCollection, {9, 8}: (*x).enableCollection, {9, 9}: (*x).isCollected, {9, 10}: (*x).referrers,
		{10, 1}: func(x *x) { x.out.string(x.instanceOf(stringClass, invalidString).Text()) },

		{11, 1}: (*x).threadName, {11, 2}: (*x).suspendThread, {11, 3}: (*x).resumeThread, {11, 4}: (*x).threadStatus, {11, 5}: (*x).threadGroup,
		{11, 6}: (*x).frames, {11, 7}: (*x).frameCount, {11, 8}: func(x *x) { x.ownedMonitors(false) }, {11, 9}: (*x).contendedMonitor,
		{11, 10}: (*x).stopThread, {11, 11}: (*x).interruptThread, {11, 12}: func(x *x) { x.out.int(x.suspensionsOf(x.thread())) },
		{11, 13}: func(x *x) { x.ownedMonitors(true) }, {11, 14}: (*x).forceEarlyReturn, {11, 15}: func(x *x) { x.out.bool(isVirtual(x.thread().Get())) },

		{12, 1}: (*x).groupName, {12, 2}: (*x).groupParent, {12, 3}: (*x).groupChildren,
		{13, 1}: func(x *x) { x.out.int(int(x.array().Get().Length())) }, {13, 2}: (*x).getElements, {13, 3}: (*x).setElements,
		{14, 1}: (*x).visibleClasses,
		{15, 1}: (*x).setRequest, {15, 2}: (*x).clearRequest, {15, 3}: (*x).clearBreakpoints,
		{16, 1}: (*x).getLocals, {16, 2}: (*x).setLocals, {16, 3}: (*x).thisObject, {16, 4}: (*x).popFrames,
		{17, 1}: func(x *x) { x.out.taggedClass(x.instanceOf(mirrorClass, invalidObject).Mirrored()) },
		{18, 1}: (*x).moduleName, {18, 2}: (*x).moduleLoader,
	}
}

// converse answers a debugger until it leaves, or the VM ends.
func (a *Agent) converse(e *binding.Env, l *link) {
	table := commands()
	e.Blocking(func() {
		select {
		case <-a.started:
		case <-a.Ended:
		}
	})
	for {
		var p packet
		var more bool
		e.Blocking(func() {
			select {
			case p, more = <-l.packets:
			case <-a.Ended:
				l.close() // threads may be waiting for room
			}
		})
		if !more {
			return
		}
		x := &exchange{Agent: a, env: e, in: reader{p.data}, out: writer{ids: &a.ids}, from: l, packetID: p.id}
		if code := x.run(table[commandNumber{p.set, p.command}]); code != 0 {
			l.reply(p.id, code, nil)
		} else if !x.isDeferred {
			l.reply(p.id, 0, x.out.data)
		}
		if x.then != nil {
			x.then()
		}
		if x.isLast {
			return
		}
	}
}

// run also keeps a fault of the agent's own from ending the host.
func (x *exchange) run(command func(*exchange)) (code errorCode) {
	defer x.env.ReleaseHandles(x.env.Handles())
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case errorCode:
			code = failure
		case *throw.Unwind:
			code = vmDead
		default:
			code = internalError
			fmt.Fprintf(x.Host.Stderr(), "bromo: a debugger's command failed: %v\n%s", failure, debug.Stack())
		}
	}()
	need(command != nil, notImplemented)
	command(x)
	return 0
}

// stopped runs part of a command with the world stopped, where a panic would end the VM.
func (x *exchange) stopped(part func()) {
	var failure any
	x.env.StopTheWorld(func() {
		defer func() { failure = recover() }()
		part()
	})
	if failure != nil {
		panic(failure)
	}
}

// check fails the command for an error of the VM.
func check(err error) {
	refusal, isRefused := errors.AsType[redefine.Refusal](err)
	switch {
	case err == nil:
	case refusal == redefine.Unmodifiable:
		panic(invalidClass)
	case isRefused:
		panic(errorCode(refusal))
	case errors.Is(err, routines.ErrOpaque):
		panic(opaqueFrame)
	case errors.Is(err, routines.ErrNoSuchLocal):
		panic(invalidSlot)
	case errors.Is(err, routines.ErrWrongKind):
		panic(typeMismatch)
	case throw.IsUnwind(err):
		panic(vmDead)
	case throw.Is(err, throw.OutOfMemory):
		panic(outOfMemory)
	default:
		panic(internalError)
	}
}

// The rest reads what IDs stand for. Handles keep that until the command ends.

func (x *exchange) objectOrNull() object.Handle {
	id := x.in.id()
	ref := x.ids.object(id)
	need(id == 0 || ref != 0, invalidObject)
	return x.env.Handle(ref.In(x.env.Range()))
}

func (x *exchange) object() object.Handle {
	h := x.objectOrNull()
	need(!h.IsNull(), invalidObject)
	return h
}

func (x *exchange) instanceOf(class string, otherwise errorCode) object.Handle {
	h := x.objectOrNull()
	need(!h.IsNull() && isA(h.Class(), "L"+class+";"), otherwise)
	return h
}

func (x *exchange) thread() object.Handle { return x.instanceOf(threadClass, invalidThread) }

func (x *exchange) array() object.Handle {
	h := x.object()
	need(h.Class().IsArray(), invalidArray)
	return h
}

func (x *exchange) class() *object.Class { return x.classWithID(x.in.id()) }

func (x *exchange) classWithID(id uint64) *object.Class {
	c := x.ids.class(id)
	need(c != nil, invalidObject)
	x.env.Handle(c.Mirror().Get())
	return c
}

func member[T any](x *exchange, of func(*object.Class) []T, otherwise errorCode) *T {
	id := x.in.id()
	need(x.ids.class(id>>32) != nil, otherwise)
	members, index := of(x.classWithID(id>>32)), uint64(uint32(id))-1
	need(index < uint64(len(members)), otherwise)
	return &members[index]
}

func (x *exchange) method() *object.Method {
	return member(x, func(c *object.Class) []object.Method { return c.Methods.Get() }, invalidMethod)
}

func (x *exchange) field() *object.Field {
	f := member(x, func(c *object.Class) []object.Field { return c.Fields.Get() }, invalidField)
	need(!f.Is(object.Injected), invalidField)
	return f
}

func (x *exchange) value() value { return x.untagged(kindOfTag(x.in.byte())) }

func (x *exchange) untagged(kind classfile.Kind) value {
	switch kind {
	case classfile.Void:
		return value{kind: kind}
	case classfile.Reference:
		return value{x.objectOrNull().Value(), kind}
	case classfile.Boolean:
		return value{object.Bool(x.in.bool()), kind}
	case classfile.Byte:
		return value{object.Int(int32(int8(x.in.byte()))), kind}
	case classfile.Short:
		return value{object.Int(int32(int16(x.in.number(2)))), kind}
	default:
		return value{object.Value{Bits: x.in.number(kind.Size()), Wide: kind.Slots() == 2}, kind}
	}
}

// fit fails unless a value can be assigned to a type. The heap's safety rests on that.
func fit(v value, descriptor string) value {
	need(v.kind == classfile.KindOf(descriptor) && (v.Handle.IsNull() || isA(v.Handle.Class(), descriptor)), typeMismatch)
	return v
}
