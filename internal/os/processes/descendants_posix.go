//go:build linux || darwin

package processes

// Close ends not only a VM's children, but all that descend from them. A process whose parent has gone is no longer
// anybody's descendant to the system, so each child also gets a variable, which its own children inherit. A process
// group would do the same, but would cut the children off from the terminal and its Ctrl-C.

import (
	"bytes"
	"crypto/rand"
	"slices"

	"golang.org/x/sys/unix"
)

// marked adds the VM's variable to a child's environment. The children's lock must be held.
func (p *Processes) marked(env []string) []string {
	if p.keep {
		return env
	}
	if p.mark == "" {
		p.mark = "BROMO_VM_" + rand.Text() + "=1"
	}
	return append(slices.Clip(env), p.mark)
}

// killDescendants stops each process as it finds it, so that none can fork or be orphaned unseen, and then kills them
// all. The children's lock must be held.
func (p *Processes) killDescendants() {
	found := map[PID]bool{}
	for more := true; more; {
		more = false
		all, _ := listAll() // without /proc, only the children end
		for _, pid := range all {
			if !found[pid] && (p.children[pid] != nil || p.descends(pid, found)) {
				found[pid], more = true, true
				_ = send(pid, unix.SIGSTOP) // it may have ended
			}
		}
	}
	for pid := range found {
		_ = send(pid, unix.SIGKILL) // likewise
	}
}

func (p *Processes) descends(pid PID, from map[PID]bool) bool {
	if status, err := p.readStatus(pid); err == nil && from[status.Parent] {
		return true
	}
	return bytes.Contains(readEnvironment(pid), []byte(p.mark+"\x00"))
}
