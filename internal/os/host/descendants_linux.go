package host

// Close ends not only a VM's children, but all that descend from them. A process whose parent has gone is no longer
// anybody's descendant to the system, so each child also gets a variable, which its own children inherit. A process
// group would do the same, but would cut the children off from the terminal and its Ctrl-C.

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// marked adds the VM's variable to a child's environment. The children's lock must be held.
func (c *children) marked(env []string) []string {
	if c.keep {
		return env
	}
	if c.mark == "" {
		c.mark = "BROMO_VM_" + rand.Text() + "=1"
	}
	return append(slices.Clip(env), c.mark)
}

// killDescendants stops each process as it finds it, so that none can fork or be orphaned unseen, and then kills them
// all. The children's lock must be held.
func (h *Host) killDescendants() {
	c := &h.children
	found := map[PID]bool{}
	for more := true; more; {
		more = false
		all, _ := h.Processes() // without /proc, only the children end
		for _, pid := range all {
			if !found[pid] && (c.byPID[pid] != nil || h.descends(pid, found)) {
				found[pid], more = true, true
				_ = h.Signal(pid, unix.SIGSTOP) // it may have ended
			}
		}
	}
	for pid := range found {
		_ = h.Signal(pid, unix.SIGKILL) // likewise
	}
}

func (h *Host) descends(pid PID, from map[PID]bool) bool {
	if status, err := h.ProcessStatus(pid); err == nil && from[status.Parent] {
		return true
	}
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // another user's is closed, as is its process
	return bytes.Contains(environment, []byte(h.children.mark+"\x00"))
}
