package codegen_test

// An emulator on x86 hides a missing barrier, and real hardware shows one only now and then. So this test reads the
// code. It reduces each of Java's actions, interpreted and compiled, to its accesses of objects and its barriers. It then
// puts any two in a row, and asks Arm's rules whether the second could pass the first where Java's memory model forbids it.

import (
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/cpu/disasm"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

const actionsSource = `
import java.lang.invoke.*;

public class Actions {
    int plain;
    volatile int shared;
    volatile double wide;
    Object next;
    static final VarHandle PLAIN;
    static {
        try { PLAIN = MethodHandles.lookup().findVarHandle(Actions.class, "plain", int.class); } catch (Exception e) { throw new Error(e); }
    }
    record Final(int value) {}

    static int load(Actions a) { return a.plain; }
    static void store(Actions a) { a.plain = 1; }
    static int volatileLoad(Actions a) { return a.shared; }
    static void volatileStore(Actions a) { a.shared = 1; }
    static double wideLoad(Actions a) { return a.wide; }
    static void wideStore(Actions a) { a.wide = 1; }
    static int acquire(Actions a) { return (int) PLAIN.getAcquire(a); }
    static void release(Actions a) { PLAIN.setRelease(a, 1); }
    static int handleLoad(Actions a) { return (int) PLAIN.getVolatile(a); }
    static void handleStore(Actions a) { PLAIN.setVolatile(a, 1); }
    static boolean swap(Actions a) { return PLAIN.compareAndSet(a, 0, 1); }
    static int add(Actions a) { return (int) PLAIN.getAndAdd(a, 1); }
    static int exchange(Actions a) { return (int) PLAIN.getAndSet(a, 1); }
    static void fullFence(Actions a) { VarHandle.fullFence(); }
    static void acquireFence(Actions a) { VarHandle.acquireFence(); }
    static void releaseFence(Actions a) { VarHandle.releaseFence(); }
    static void locked(Actions a) { synchronized (a) { a.plain = 1; } }
    static void publishFinal(Actions a) { a.next = new Final(7); }
    static void publishArray(Actions a) { a.next = new int[3]; }
    static Object returnFinal(Actions a) { return new Final(7); }

    static void run() {
        for (int i = 0; i < 300; i++) {
            Actions a = new Actions();
            load(a); store(a); volatileLoad(a); volatileStore(a); wideLoad(a); wideStore(a); acquire(a); release(a); handleLoad(a);
            handleStore(a); swap(a); add(a); exchange(a); fullFence(a); acquireFence(a); releaseFence(a); locked(a);
            publishFinal(a); publishArray(a); returnFinal(a);
        }
    }
}`

// event is an access or a barrier.
type event struct {
	text               string
	reads, writes      bool
	acquires, releases bool
}

type events []event

func (e event) isAccess() bool { return e.reads || e.writes }

// keepsOrder applies the rule barrier-ordered-before of Arm's memory model to the accesses at two positions.
func (all events) keepsOrder(first, second int) bool {
	a, b := all[first], all[second]
	isFull := func(e event) bool { return e.acquires && e.releases }
	return a.acquires || b.releases || a.releases && b.acquires || isFull(b) || slices.ContainsFunc(all[first+1:second], func(e event) bool {
		return e.text == "dmb ish" || isFull(e) || e.text == "dmb ishld" && !a.writes || e.text == "dmb ishst" && !a.reads && !b.reads
	})
}

// inOrder reports whether every access before one position stays ahead of every access from another on.
func (all events) inOrder(end, start int) bool {
	for first := range end {
		for second := start; second < len(all); second++ {
			if all[first].isAccess() && all[second].isAccess() && !all.keepsOrder(first, second) {
				return false
			}
		}
	}
	return true
}

// eventsOf follows code up to its first way out that is not conditional. A template starts with its other states.
func eventsOf(m vmtest.Main, start, end arena.Code) (all events) {
	for _, in := range disasm.Decode(m.Range().Bytes(uint64(start), uint64(end-start)), uint32(start)) {
		text := in.Text(func(uint32) string { return "" })
		has := func(prefixes ...string) bool {
			return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(text, p) })
		}
		isOwn := slices.ContainsFunc(in.Operands, func(o masm.Operand) bool {
			at, isAddress := o.(masm.Address)
			return isAddress && (slices.Contains([]masm.Register{masm.Thread, masm.Goroutine, masm.SP, masm.FP, masm.PC, masm.Table}, at.Base) ||
				at.Base == masm.Base && at.Scale == 0)
		})
		isAtomic := has("casal", "ldaddal", "swpal", "ldseta")
		switch {
		case !in.FallsThrough() && len(all) > 0 || has("ret"):
			return all
		case has("dmb"):
			all = append(all, event{text: text})
		case !isOwn && !has("ldp", "stp") && strings.Contains(text, "["):
			all = append(all, event{text, has("ld") || isAtomic, has("st") || isAtomic, has("lda") || isAtomic, has("stl") || isAtomic && !has("ldseta")})
		}
	}
	return all
}

// The kinds of action, as bits.
const (
	plainLoad = 1 << iota
	plainStore
	acquiring
	releasing
	synchronizing // in the one order of all volatile accesses
)

func mustStayInOrder(first, second int) bool {
	return first&acquiring != 0 || second&releasing != 0 || first&second&synchronizing != 0
}

type action struct {
	kind int
	code events
}

// readCode runs the program, and gives the events of a compiled method or else of a template.
func readCode(t *testing.T, options string, check func(read func(name string) events)) {
	options += " -Xbatch -XX:CompileThreshold=40 -XX:CompileCommand=dontinline,Actions.* -XX:CompileCommand=compileonly,Actions*.*" +
		" -XX:CompileCommand=compileonly,java.lang.*.* -XX:CompileCommand=compileonly,jdk.internal.misc.*.*" +
		" -XX:CompileCommand=compileonly,java.util.Objects.*"
	vmtest.Program{Name: "Actions", Source: actionsSource, Options: options}.Run(t, func(m vmtest.Main) {
		code := map[string]events{}
		m.World.Events.Compiled.Add(func(b *compiled.Blob) {
			if method := b.Method.Get(); method.Class().Name() == "Actions" && b.Counters.Len == 0 {
				code[method.Name()] = eventsOf(m, b.Entry, b.Start+arena.Code(b.Size))
			}
		})
		m.Do("run")
		for symbol, end := range m.Code.Stubs.Extents(m.Range()) {
			code["<"+symbol.Name+">"] = eventsOf(m, symbol.At, end)
		}
		check(func(name string) events {
			if len(code[name]) == 0 {
				t.Errorf("%s has no access or barrier", name)
			}
			return code[name]
		})
	})
}

func TestGeneratedCodeKeepsJavasMemoryOrder(t *testing.T) {
	for _, options := range []string{"", "-XX:+UseBaselineCPU"} {
		readCode(t, options, func(read func(string) events) {
			checkPairs(t, read)
			checkLocks(t, read)
			checkPublication(t, read)
		})
	}
}

func checkPairs(t *testing.T, read func(string) events) {
	actions := map[string]action{}
	for kind, names := range map[int][]string{
		plainLoad:                 {"load", "<getfield int>"},
		plainStore:                {"store", "<putfield int>"},
		acquiring:                 {"acquire"},
		releasing:                 {"release"},
		acquiring | synchronizing: {"volatileLoad", "wideLoad", "handleLoad", "<getfield volatile int>", "<intrinsic: getLongVolatile>"},
		releasing | synchronizing: {"volatileStore", "wideStore", "handleStore", "<putfield volatile int>", "<intrinsic: putLongVolatile>"},

		acquiring | releasing | synchronizing: {"swap", "add", "exchange", "<intrinsic: compareAndSetInt>"},
	} {
		for _, name := range names {
			actions[name] = action{kind, read(name)}
		}
	}
	// An update is a load and a store, and only one of the two orders each side.
	decisive := func(a action, last bool) (at int) {
		for i, e := range a.code {
			if e.isAccess() && (last || at == 0 && !a.code[0].isAccess() || e.releases) {
				at = i
			}
		}
		return at
	}
	for firstName, first := range actions {
		for secondName, second := range actions {
			both := slices.Concat(first.code, second.code)
			if mustStayInOrder(first.kind, second.kind) && !both.keepsOrder(decisive(first, true), len(first.code)+decisive(second, false)) {
				t.Errorf("%s can pass %s: %v", secondName, firstName, both)
			}
		}
	}
	load, store := actions["load"].code, actions["store"].code
	if slices.Concat(store, load).inOrder(len(store), len(store)) || slices.Concat(actions["release"].code, load).inOrder(1, 1) {
		t.Error("the rules find an order that the CPU does not keep:", store, actions["release"].code, load)
	}
	for fence, pairs := range map[string][][2]events{
		"fullFence":    {{store, load}, {store, store}, {load, load}, {load, store}},
		"acquireFence": {{load, load}, {load, store}},
		"releaseFence": {{store, store}, {load, store}},
	} {
		for _, pair := range pairs {
			if all := slices.Concat(pair[0], read(fence), pair[1]); !all.inOrder(len(pair[0]), len(pair[0])) {
				t.Errorf("%s does not order %v", fence, all)
			}
		}
	}
}

func checkLocks(t *testing.T, read func(string) events) {
	for name, all := range map[string]events{
		"compiled":    read("locked"),
		"interpreted": slices.Concat(read("<monitorenter>"), read("<putfield int>"), read("<monitorexit>")),
	} {
		inside := slices.IndexFunc(all, func(e event) bool { return e.writes && !e.acquires && !e.releases })
		lock, unlock := slices.IndexFunc(all, event.isAccess), len(all)-1
		for unlock > 0 && !all[unlock].writes {
			unlock--
		}
		if inside <= lock || unlock <= inside || !all.keepsOrder(lock, inside) || !all.keepsOrder(inside, unlock) {
			t.Errorf("a store can leave a lock in %s code: %v", name, all)
		}
	}
}

// checkPublication holds an object's header and its final fields ahead of the store that shows it, which comes last.
func checkPublication(t *testing.T, read func(string) events) {
	store, put := read("store"), read("<putfield int>")
	for i, all := range []events{
		read("publishFinal"), read("publishArray"), slices.Concat(read("returnFinal"), store),
		slices.Concat(read("<new quickly>"), put), slices.Concat(read("<newarray>"), put), slices.Concat(put, read("<return>"), put),
	} {
		if last := len(all) - 1; last < 1 || !all[last].writes || !all.inOrder(last, last) {
			t.Errorf("case %d shows an object too soon: %v", i, all)
		}
	}
}
