package thread

import "time"

// Go gives a goroutine 10 ms before it lets the next one run, and hardly looks at its timers and sockets while every
// processor is busy. A few Java threads that compute would so hold up all that wake, the host's goroutines too.
//
// A thread that Go has had to preempt therefore runs alone: it gives its processor back, as a system call does, and
// the kernel schedules it. Each routine needs a processor again, which can cost microseconds. So the thread earns
// credit while it runs and pays for each routine, and keeps its processor once the credit is spent or it waits.

const (
	firstCredit   = time.Millisecond
	mostCredit    = 20 * time.Millisecond
	routineCharge = 200 * time.Microsecond
	// mostAlone bounds the system threads that a VM takes in this way.
	mostAlone = 512
	// longestSlice is the most that Go lets a goroutine run before it asks it to yield.
	longestSlice = 20 * time.Millisecond
)

// RunsLong reports whether the thread should go on alone.
func (t *Thread) RunsLong() bool { return t.usage.credit > 0 }

// notePreemption follows a poll that only Go's scheduler made fail. Time beyond a slice was spent in its queue.
func (t *Thread) notePreemption() {
	u := &t.usage
	now := u.age()
	u.delayed.Add(int64(max(now-u.scheduled-longestSlice, 0)))
	u.scheduled, u.credit = now, firstCredit
}

// BeginAlone reports whether the thread is to give up its processor now. If so, EndAlone must follow.
func (t *Thread) BeginAlone() bool {
	if !t.RunsLong() {
		return false
	}
	if t.World.alone.Add(1) > mostAlone {
		t.World.alone.Add(-1)
		t.usage.credit = 0
		return false
	}
	t.usage.scheduled = t.usage.age()
	return true
}

// EndAlone takes the processor time that the thread has used since BeginAlone.
func (t *Thread) EndAlone(used time.Duration) {
	t.World.alone.Add(-1)
	u := &t.usage
	now := u.age()
	u.delayed.Add(int64(max(now-u.scheduled-used, 0)))
	u.scheduled, u.credit = now, min(u.credit+used-routineCharge, mostCredit)
}
