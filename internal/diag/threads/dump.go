package threads

// The format is that of jstack -l, which many tools parse.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// maxDepth is how many of a stack's innermost methods a dump shows.
const maxDepth = 1024

type dump struct {
	bytes.Buffer
	owners MonitorOwners
	// synchronizers are the java.util.concurrent locks that some thread waits for, by owner. Finding the others would
	// take a pass over the whole heap.
	synchronizers map[*thread.Thread][]object.Object
}

// Dump describes the platform threads, and any deadlock. A virtual thread appears if it holds up another thread.
func Dump(w *thread.World, title string) []byte {
	d := dump{owners: FindMonitorOwners(w), synchronizers: map[*thread.Thread][]object.Object{}}
	all, awaited := Alive(w), map[*thread.Thread]bool{}
	slices.SortFunc(all, func(a, b *thread.Thread) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range all {
		if o := d.owners.ObstacleOf(t); o.Owner != nil {
			awaited[o.Owner] = true
			if o.Waiting == Parked && !slices.Contains(d.synchronizers[o.Owner], o.Lock) {
				d.synchronizers[o.Owner] = append(d.synchronizers[o.Owner], o.Lock)
			}
		}
	}
	d.printf("%s\nFull thread dump %s:\n\n", time.Now().Format(time.DateTime), title)
	for _, t := range all {
		if !IsVirtual(t) || awaited[t] {
			d.thread(t)
		}
	}
	d.deadlocks(d.owners.Deadlocks(all, true))
	return d.Bytes()
}

func (d *dump) printf(format string, args ...any) { fmt.Fprintf(d, format, args...) }

// quotedName keeps a name on its line, whatever the program put in it.
func quotedName(t *thread.Thread) string { return strconv.QuoteToGraphic(t.Name()) }

func describeStatus(s thread.Status) (activity, state string) {
	const onCondition, inWait = "waiting on condition", "in Object.wait()"
	switch s {
	case thread.Sleeping:
		return onCondition, "TIMED_WAITING (sleeping)"
	case thread.Waiting:
		return inWait, "WAITING (on object monitor)"
	case thread.TimedWaiting:
		return inWait, "TIMED_WAITING (on object monitor)"
	case thread.Parked:
		return onCondition, "WAITING (parking)"
	case thread.TimedParked:
		return onCondition, "TIMED_WAITING (parking)"
	case thread.Blocked:
		return "waiting for monitor entry", "BLOCKED (on object monitor)"
	default:
		return "runnable", "RUNNABLE"
	}
}

// thread gives the VM's number for a thread where HotSpot has the system's, since a goroutine has none.
func (d *dump) thread(t *thread.Thread) {
	const normalPriority = 5
	self, daemon, priority := t.Self().Get(), "", int32(normalPriority)
	if holder := holderOf(t); !holder.IsNull() {
		priority = object.GetField[int32](holder, known.FieldHolderPriority)
		if object.GetField[bool](holder, known.FieldHolderDaemon) {
			daemon = "daemon "
		}
	}
	activity, state := describeStatus(t.Status())
	d.printf("%s #%d [%d] %sprio=%d os_prio=0 tid=0x%016x nid=%d %s  [0x%016x]\n   java.lang.Thread.State: %s\n", quotedName(t),
		object.GetField[int64](self, known.ThreadTID), t.ID, daemon, priority, t.ID, t.ID, activity, t.Anchor.SP, state)
	d.stack(t)
	if held := d.synchronizers[t]; held != nil {
		d.printf("\n   Locked ownable synchronizers:\n")
		for _, o := range held {
			d.lock("", o)
		}
	}
	d.printf("\n")
}

func (d *dump) stack(t *thread.Thread) {
	owned := map[int][]object.Object{}
	for o, depth := range t.OwnedMonitors() {
		owned[depth] = append(owned[depth], o)
	}
	depth := 0
	for a := range t.Activations() {
		if !a.Method.Is(object.HiddenFrame) || depth == 0 || owned[depth] != nil {
			d.printf("\tat %s\n", Place(a))
		}
		if depth == 0 {
			d.obstacle(t)
		}
		for _, o := range owned[depth] {
			d.lock("locked ", o)
		}
		depth++
		if depth == maxDepth {
			break
		}
	}
}

func (d *dump) obstacle(t *thread.Thread) {
	switch o := d.owners.ObstacleOf(t); {
	case o.Lock.IsNull():
	case o.Waiting == Parked:
		d.lock("parking to wait for  ", o.Lock)
	case o.Waiting == InWaitSet:
		d.lock("waiting on ", o.Lock)
	default:
		d.lock("waiting to lock ", o.Lock)
	}
}

// Place spells a frame as HotSpot does, with the module inside the parentheses.
func Place(a frame.Activation) string {
	m, c := a.Method, a.Method.Class()
	source := c.Pool().SourceFile(c.Attributes)
	switch line := m.Line(a.BCI); {
	case m.IsNative():
		source = "Native Method"
	case source == "":
		source = "Unknown Source"
	case line >= 0:
		source += ":" + strconv.Itoa(line)
	}
	if module := c.Module.Get(); module != nil && module.IsNamed() {
		source = strings.TrimSuffix(module.Name.String()+"@"+module.Version.String(), "@") + "/" + source
	}
	return mutf8.ToUTF8(fmt.Sprintf("%s.%s(%s)", c, m.Name(), source))
}

func className(o object.Object) string {
	if o.Class().Shape == object.MirrorShape {
		return mutf8.ToUTF8("java.lang.Class for " + o.Mirrored().String())
	}
	return mutf8.ToUTF8(o.Class().String())
}

func (d *dump) lock(verb string, o object.Object) {
	d.printf("\t- %s<0x%016x> (a %s)\n", verb, o.Ref().Offset(), className(o))
}

func (d *dump) deadlocks(cycles [][]*thread.Thread) {
	heading := func(text string) { d.printf("%s\n%s\n", text, strings.Repeat("=", len(text)-1)) }
	for _, cycle := range cycles {
		heading("Found one Java-level deadlock:")
		for _, t := range cycle {
			o, format := d.owners.ObstacleOf(t), "waiting to lock monitor 0x%016[1]x (object 0x%016[1]x, a %[2]s)"
			if o.Waiting == Parked {
				format = "waiting for ownable synchronizer 0x%016x, (a %s)"
			}
			d.printf("%s:\n  %s,\n  which is held by %s\n\n", quotedName(t), fmt.Sprintf(format, o.Lock.Ref().Offset(), className(o.Lock)), quotedName(o.Owner))
		}
		heading("Java stack information for the threads listed above:")
		for _, t := range cycle {
			d.printf("%s:\n", quotedName(t))
			d.stack(t)
		}
		d.printf("\n")
	}
	if len(cycles) == 1 {
		d.printf("Found 1 deadlock.\n\n")
	} else if len(cycles) > 1 {
		d.printf("Found %d deadlocks.\n\n", len(cycles))
	}
}
