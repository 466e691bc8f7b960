package jdwp

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

type eventKind uint8

const (
	singleStep        eventKind = 1
	breakpoint        eventKind = 2
	exceptionThrown   eventKind = 4
	threadStart       eventKind = 6
	threadDeath       eventKind = 7
	classPrepare      eventKind = 8
	classUnload       eventKind = 9
	fieldAccess       eventKind = 20
	fieldModification eventKind = 21
	methodEntry       eventKind = 40
	methodExit        eventKind = 41
	methodExitValue   eventKind = 42
	contendedEnter    eventKind = 43
	contendedEntered  eventKind = 44
	monitorWait       eventKind = 45
	monitorWaited     eventKind = 46
	vmStart           eventKind = 90
	vmDeath           eventKind = 99
)

func (k eventKind) isRequestable() bool {
	return k == singleStep || k == breakpoint || k == exceptionThrown || threadStart <= k && k <= classUnload || k.isWatchpoint() ||
		methodEntry <= k && k <= monitorWaited || k == vmDeath
}

func (k eventKind) isWatchpoint() bool { return k == fieldAccess || k == fieldModification }

func (k eventKind) isTrace() bool { return methodEntry <= k && k <= methodExitValue }

// bit stands for the kind in Agent.wanted.
func (k eventKind) bit() uint64 { return 1 << min(k, 63) }

func (a *Agent) wants(k eventKind) bool { return a.wanted.Load()&k.bit() != 0 }

// policy is whom an event suspends.
type policy uint8

const (
	suspendNone policy = iota
	suspendThread
	suspendAll
)

// request is an event that the debugger has asked for.
type request struct {
	id     int32
	kind   eventKind
	policy policy
	// filters run in their order, under Agent.mu.
	filters   []func(*event) bool
	isExpired bool

	// What some of the filters say, from which it follows where to look out for the event.
	classes       []func(*object.Class) bool
	at            frame.Activation
	field         *object.Field
	thread        *debuggee
	step          *step
	needsInstance bool
}

func (r *request) admits(e *event) bool {
	return r.kind == e.kind && !r.isExpired && !slices.ContainsFunc(r.filters, func(passes func(*event) bool) bool { return !passes(e) })
}

func (r *request) admitsClass(c *object.Class) bool {
	return !slices.ContainsFunc(r.classes, func(passes func(*object.Class) bool) bool { return !passes(c) })
}

func (r *request) filter(passes func(*event) bool) { r.filters = append(r.filters, passes) }

func (r *request) filterClasses(passes func(*object.Class) bool) {
	r.classes = append(r.classes, passes)
	r.filter(func(e *event) bool { return e.class != nil && passes(e.class) })
}

// matches compares a name with a pattern that may start or end with a star.
func matches(pattern, name string) bool {
	if suffix, ok := strings.CutPrefix(pattern, "*"); ok {
		return strings.HasSuffix(name, suffix)
	}
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
		return strings.HasPrefix(name, prefix)
	}
	return name == pattern
}

// classMatcher compares internal names, since it runs for each bytecode of a step.
func classMatcher(pattern string, wanted bool) func(*object.Class) bool {
	internal := strings.ReplaceAll(mutf8.FromUTF8(pattern), ".", "/")
	return func(c *object.Class) bool {
		if c.Is(object.Hidden) {
			return matches(pattern, c.String()) == wanted
		}
		return matches(internal, c.Name()) == wanted
	}
}

// sourceNames are a class's source file, and those that its source map lists (JSR 45).
func sourceNames(c *object.Class) []string {
	names := []string{c.Pool().SourceFile(c.Attributes)}
	extension, _ := c.Pool().Attribute(c.Attributes, "SourceDebugExtension")
	inFiles := false
	for line := range strings.Lines(string(extension)) {
		if strings.HasPrefix(line, "*") {
			inFiles = strings.HasPrefix(line, "*F")
		} else if _, name, ok := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "+")), " "); ok && inFiles {
			names = append(names, name)
		}
	}
	return names
}

// The kinds of filter.
const (
	byCount = iota + 1
	byCondition
	byThread
	byClass
	byClassName
	byOtherClassName
	byLocation
	byException
	byField
	byStep
	byInstance
	bySourceName
	byPlatformThread
)

func (x *exchange) readFilter(r *request) {
	isOfThread, isOfClass := r.kind == threadStart || r.kind == threadDeath, r.kind == classPrepare || r.kind == classUnload
	switch modifier := x.in.byte(); modifier {
	case byCount:
		left := x.in.int()
		need(left > 0, invalidCount)
		r.filter(func(*event) bool {
			left--
			r.isExpired = left == 0
			return r.isExpired
		})
	case byCondition: // it is reserved, and has no effect
		x.in.int()
	case byThread:
		need(r.kind != classUnload, illegalArgument)
		only := x.debuggee(x.thread())
		r.thread = only
		r.filter(func(e *event) bool { return e.thread != nil && e.thread.id == only.id })
	case byClass:
		need(!isOfThread && r.kind != classUnload, illegalArgument)
		r.filterClasses(subtypeTest(x.class()))
	case byClassName, byOtherClassName:
		need(!isOfThread, illegalArgument)
		r.filterClasses(classMatcher(x.in.string(), modifier == byClassName))
	case byLocation:
		need(r.kind == breakpoint || r.kind == singleStep || r.kind == exceptionThrown || r.kind.isWatchpoint(), illegalArgument)
		r.at = x.location()
		r.filter(func(e *event) bool { return r.isAt(e.at) && !hasOtherCode(e.at.Method) })
	case byException:
		need(r.kind == exceptionThrown, illegalArgument)
		x.readExceptionFilter(r)
	case byField:
		need(r.kind.isWatchpoint(), illegalArgument)
		x.class()
		r.field = x.field()
		r.filter(func(e *event) bool { return e.field == r.field })
	case byStep:
		need(r.kind == singleStep, illegalArgument)
		x.readStep(r)
	case byInstance:
		need(!isOfThread && !isOfClass, illegalArgument)
		id := x.in.id()
		need(id == 0 || x.ids.object(id) != 0, invalidObject)
		r.needsInstance = true
		r.filter(func(e *event) bool { return e.instance.IsNull() || e.instance.Get().Ref() == x.ids.object(id) })
	case bySourceName:
		need(r.kind == classPrepare, illegalArgument)
		pattern := x.in.string()
		r.filterClasses(func(c *object.Class) bool {
			return slices.ContainsFunc(sourceNames(c), func(name string) bool { return matches(pattern, name) })
		})
	case byPlatformThread:
		need(isOfThread, illegalArgument)
		r.filter(func(e *event) bool { return !e.isOfVirtual })
	default:
		panic(illegalArgument)
	}
}

// subtypeTest goes by the serial number, since the request may outlive the class.
func subtypeTest(super *object.Class) func(*object.Class) bool {
	serial := super.Serial
	return func(c *object.Class) bool {
		return hasSupertype(c, func(super *object.Class) bool { return super.Serial == serial })
	}
}

// hasSupertype counts the class itself too.
func hasSupertype(c *object.Class, is func(*object.Class) bool) bool {
	for super := c; super != nil; super = super.Super.Get() {
		if is(super) {
			return true
		}
	}
	for i, table := 0, c.SupertypeTable(); i < len(table); i++ {
		if super := table[i].Class.Get(); super != nil && is(super) {
			return true
		}
	}
	return false
}

func (x *exchange) readExceptionFilter(r *request) {
	isWanted := func(*object.Class) bool { return true }
	if id := x.in.id(); id != 0 {
		isWanted = subtypeTest(x.classWithID(id))
	}
	caught, uncaught := x.in.bool(), x.in.bool()
	r.filter(func(e *event) bool { return (e.isCaught && caught || !e.isCaught && uncaught) && isWanted(e.exception) })
}

func (x *exchange) location() frame.Activation {
	x.in.byte()
	x.class()
	m, index := x.method(), x.in.id()
	code := m.Code().Bytes
	bci := 0
	for uint64(bci) < index && bci < len(code) {
		in, err := bytecode.Decode(code, bci)
		need(err == nil, invalidLocation)
		bci = in.Next
	}
	need(uint64(bci) == index && bci < len(code), invalidLocation)
	return frame.Activation{Method: m, BCI: bci}
}

func (r *request) isAt(a frame.Activation) bool {
	return a.BCI == r.at.BCI && a.Method != nil && a.Method.Current() == r.at.Method.Current()
}

func (x *exchange) setRequest() {
	r := &request{kind: eventKind(x.in.byte()), policy: policy(x.in.byte())}
	need(r.kind.isRequestable(), invalidEventType)
	need(r.policy <= suspendAll, illegalArgument)
	for range x.in.count() {
		x.readFilter(r)
	}
	need((r.kind != breakpoint || r.at.Method != nil) && (!r.kind.isWatchpoint() || r.field != nil) && (r.kind != singleStep || r.step != nil), illegalArgument)
	add := func() {
		x.lastRequest++
		r.id, x.requests = x.lastRequest, append(x.requests, r)
		x.wanted.Or(r.kind.bit())
	}
	if !r.concernsCode() {
		x.locked(add)
	} else {
		x.stopped(func() {
			if r.step != nil {
				x.beginStep(r)
			}
			add()
			x.rewatch(r)
		})
	}
	x.out.int(int(r.id))
}

func (x *exchange) clearRequest() {
	kind, id := eventKind(x.in.byte()), int32(x.in.int())
	need(kind.isRequestable(), invalidEventType)
	x.removeRequests(x.env.Thread, func(r *request) bool { return r.kind == kind && r.id == id })
}

func (x *exchange) clearBreakpoints() {
	x.removeRequests(x.env.Thread, func(r *request) bool { return r.kind == breakpoint })
}

func (a *Agent) removeRequests(t *thread.Thread, isDoomed func(*request) bool) {
	var removed []*request
	a.locked(func() { removed = a.takeRequests(isDoomed) })
	if slices.ContainsFunc(removed, (*request).concernsCode) {
		t.StopTheWorld(func() { a.rewatch(removed...) })
	}
}

// takeRequests needs a.mu, or a stopped world.
func (a *Agent) takeRequests(isDoomed func(*request) bool) (taken []*request) {
	var kept []*request
	var wanted uint64
	for _, r := range a.requests {
		if isDoomed(r) {
			taken = append(taken, r)
		} else {
			kept, wanted = append(kept, r), wanted|r.kind.bit()
		}
	}
	a.requests = kept
	a.wanted.Store(wanted)
	return taken
}
