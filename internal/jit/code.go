package jit

// The life of compiled code.
//
// Retired code takes no new calls, but frames may still run it. Code whose assumption has failed is also invalid:
// with the world stopped, each of its frames is redirected to deoptimize when control comes back to it. The code is
// never touched (rule R4).

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jit/build"
	"github.com/bromovm/bromo/internal/jit/opt"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

type code struct {
	blob           *compiled.Blob
	unit           *unit
	installed      time.Time
	traps, samples uint32
	plan           *survey.Plan // if it is surveying
	guesses        []survey.Place
	guessedWrong   bool
	lost           []opt.Wager
	// What it assumes: methods that are not overridden, and call sites by their index among its objects.
	methods   []*object.Method
	callSites []int
}

func (c *code) isRetired() bool { return c.unit.code != c }

type codeTable struct {
	all map[*compiled.Blob]*code
	// young lists the code that has young objects among its constants.
	young        []*code
	dependents   map[*object.Method][]*code
	withSites    []*code
	retiredBytes uint32
}

func newCodeTable() codeTable {
	return codeTable{all: map[*compiled.Blob]*code{}, dependents: map[*object.Method][]*code{}}
}

var errOutdated = errors.New("an assumption failed meanwhile")

func (b *Broker) codeSize(m *object.Method) int {
	b.lock()
	defer b.mu.Unlock()
	if r := b.methods[m]; r != nil && r.whole.code != nil {
		return cmp.Or(r.size, int(r.whole.code.blob.Size))
	}
	return 0
}

func (b *Broker) isOverridden(m *object.Method) bool {
	b.lock()
	defer b.mu.Unlock()
	return m.Overridden
}

func (b *Broker) install(u *unit, blob *compiled.Blob, result build.Result) error {
	b.lock()
	defer b.mu.Unlock()
	c := &code{blob: blob, unit: u, installed: kernel.Now(), methods: result.NotOverridden, plan: result.Plan, guesses: result.Guesses}
	isReplaced := u.method.IsObsolete() && u.loopBCI == compiled.NoLoop // its loops may still run
	if b.changes > 0 || isReplaced || slices.ContainsFunc(c.methods, func(m *object.Method) bool { return m.Overridden }) {
		return errOutdated
	}
	for _, pair := range result.CallSites {
		site := result.Objects[pair[0]].Get()
		if site.Field(known.CallSiteTarget) != result.Objects[pair[1]].Get() {
			return errOutdated
		}
		c.callSites = append(c.callSites, pair[0])
	}

	for i, h := range result.Objects {
		blob.Objects.Get()[i] = h.Get().Ref()
	}
	blob.ChecksSession = result.ChecksSession
	b.add(c)
	b.young = append(b.young, c)
	if u.code != nil {
		b.retiredBytes += u.code.blob.Size
	}
	u.code, u.queued, u.heat = c, false, 0
	if !u.advancing {
		u.compilations++
	}
	u.advancing = false
	if u.awaitsReview() {
		b.extendCampaign()
	}
	if u.loopBCI == compiled.NoLoop {
		if u.stage == first {
			u.record.size = int(blob.Size)
		}
		setEntries(u.method, blob.Start, blob.Entry)
	}
	return nil
}

func (t *codeTable) add(c *code) {
	t.all[c.blob] = c
	for _, m := range c.methods {
		if list := t.dependents[m]; len(list) == 0 || list[len(list)-1] != c {
			t.dependents[m] = append(list, c)
		}
	}
	if len(c.callSites) > 0 {
		t.withSites = append(t.withSites, c)
	}
}

func setEntries(m *object.Method, fromInterpreted, fromCompiled arena.Code) {
	atomic.StoreUint32((*uint32)(&m.CompiledEntry), uint32(fromCompiled))
	atomic.StoreUint32((*uint32)(&m.Entry), uint32(fromInterpreted))
}

// retire needs b.mu.
func (b *Broker) retire(c *code) {
	if u := c.unit; !c.isRetired() {
		b.retiredBytes += c.blob.Size
		u.code = nil
		if u.loopBCI == compiled.NoLoop {
			setEntries(u.method, u.method.InterpreterEntry, b.Stubs.Adapter)
			b.callLater(u)
		}
	}
}

// eachFrame yields the compiled frames of all threads. The world must be stopped.
func (b *Broker) eachFrame(yield func(frame.Frame) bool) {
	for _, t := range b.World.Threads() {
		for f := range frame.Walk(t.Range(), t.Anchor) {
			if f.Kind() == frame.Compiled && !yield(f) {
				return
			}
		}
	}
}

// invalidate makes sure that no thread runs another instruction of the code that doomed lists.
// doomed runs under b.mu, and forgets the code if it is told to.
func (b *Broker) invalidate(t *thread.Thread, why string, doomed func(forget bool) []*code) {
	b.lock()
	some := len(doomed(false)) > 0
	b.mu.Unlock()
	if !some {
		return
	}
	t.StopTheWorld(func() {
		b.lock()
		defer b.mu.Unlock()
		for _, c := range doomed(true) {
			b.print(c.unit, "is invalid: %s", why)
			b.retire(c)
			c.blob.IsInvalid = true
		}
		for f := range b.eachFrame {
			if f.Site().Blob.Get().IsInvalid {
				f.Redirect()
			}
		}
	})
}

// classDefined hears of each class before it can have instances.
func (b *Broker) classDefined(t *thread.Thread, c *object.Class) {
	if c.Super == 0 || c.IsInterface() {
		return
	}
	if !b.overridesAnew(c) {
		return
	}
	b.invalidate(t, "a method was overridden", func(forget bool) (doomed []*code) {
		for slot, inherited := range c.Super.Get().Vtable() {
			if c.Vtable()[slot] != inherited {
				m := inherited.In(t.Range()).Current()
				m.Overridden = true
				doomed = append(doomed, b.dependents[m]...)
				if forget {
					delete(b.dependents, m)
				}
			}
		}
		return doomed
	})
}

// overridesAnew reports whether a class overrides a method that code may rely on. Most do not, and leave frozen alone.
func (b *Broker) overridesAnew(c *object.Class) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for slot, inherited := range c.Super.Get().Vtable() {
		if c.Vtable()[slot] != inherited && (b.frozen == nil || !inherited.In(arena.BaseOf(c)).Overridden) {
			return true
		}
	}
	return false
}

// CallSiteChanged must hear of each call site that has been given a new target.
func (b *Broker) CallSiteChanged(t *thread.Thread, site object.Handle) {
	b.invalidate(t, "a call site was retargeted", func(forget bool) (doomed []*code) {
		for _, c := range b.withSites {
			if slices.ContainsFunc(c.callSites, func(i int) bool { return c.blob.Objects.Get()[i] == site.Get().Ref() }) {
				doomed = append(doomed, c)
			}
		}
		if forget {
			b.withSites = slices.DeleteFunc(b.withSites, func(c *code) bool { return slices.Contains(doomed, c) })
		}
		return doomed
	})
}

func (b *Broker) kept(blob *compiled.Blob) {
	b.lock()
	defer b.mu.Unlock()
	if c := b.all[blob]; !slices.Contains(b.young, c) {
		b.young = append(b.young, c)
	}
}

func (b *Broker) free(blob *compiled.Blob) {
	a := b.World.Heap.Arena()
	if blob.Size > 0 {
		a.FreeCode(blob.Start, int(blob.Size))
	}
	a.Free(blob.Space)
}

func (b *Broker) shouldReclaim(full bool) bool {
	const worthwhile = 4 << 20
	b.lock()
	defer b.mu.Unlock()
	return b.retiredBytes > worthwhile || full && b.retiredBytes > 0
}

// The rest of this file runs with the world stopped, when no other thread can hold b.mu.

// reclaim frees the retired code that no frame runs.
func (b *Broker) reclaim() {
	running := map[*compiled.Blob]bool{}
	for f := range b.eachFrame {
		running[f.Site().Blob.Get()] = true
	}
	isDead := func(c *code) bool { return c.isRetired() && !running[c.blob] && c.blob.KeeperSlot == 0 }
	b.young, b.withSites, b.retiredBytes = slices.DeleteFunc(b.young, isDead), slices.DeleteFunc(b.withSites, isDead), 0
	for blob, c := range b.all {
		if !isDead(c) {
			continue
		}
		for _, m := range c.methods {
			b.dependents[m] = slices.DeleteFunc(b.dependents[m], isDead)
			if len(b.dependents[m]) == 0 {
				delete(b.dependents, m)
			}
		}
		delete(b.all, blob)
		b.free(blob)
	}
}

// VisitWeakRoots shows the collector the objects that code holds.
func (b *Broker) VisitWeakRoots(v heap.Visitor, youngOnly bool) {
	visit := func(c *code) (allOld bool) {
		objects := c.blob.Objects.Get()
		for i := range objects {
			v.Slot(&objects[i])
		}
		v.Slot(&c.blob.KeeperSlot)
		return !slices.ContainsFunc(objects, object.Ref.IsYoung) && !c.blob.KeeperSlot.IsYoung()
	}
	if youngOnly {
		b.young = slices.DeleteFunc(b.young, visit)
		return
	}
	b.thaw()
	for _, c := range b.all {
		visit(c)
	}
}

// Sweep frees the code that holds a dead object, which no frame can be running, and forgets dead methods.
func (b *Broker) Sweep(alive func(object.Ref) bool) {
	b.thaw()
	for _, c := range b.all {
		if keeper := &c.blob.KeeperSlot; *keeper != 0 && !alive(*keeper) {
			*keeper = 0
		}
		if slices.ContainsFunc(c.blob.Objects.Get(), func(r object.Ref) bool { return !alive(r) }) {
			b.retire(c)
		}
	}
	b.reclaim()
	isDead := func(m *object.Method) bool { return !m.Class().Loader.Get().Marked }
	b.queue = slices.DeleteFunc(b.queue, func(u *unit) bool { return isDead(u.method) })
	maps.DeleteFunc(b.methods, func(m *object.Method, _ *record) bool { return isDead(m) })
}

func (b *Broker) unloading(*object.Loader) {
	if b.pipeline != nil {
		b.pipeline.builder.Forget()
	}
}
