package fdtable

// What the JDK's selectors are built on: a set of sockets with the behaviour of epoll.
//
// A member of the set is a candidate when it is new, was ready when last asked, or has been woken since. Selecting asks
// the system about the candidates alone, and leaves a waiter on each that is not ready. So idle sockets cost nothing.

import (
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/os/posix"
)

type member struct {
	Interest
	fd     FD
	isOnce bool
	waiter waiter

	isCandidate bool // guarded by the selector's lock
}

type selector struct {
	table *Table
	woken chan struct{}

	// changing comes before the poller's lock, and that before mu.
	changing sync.Mutex
	members  map[FD]*member

	mu         sync.Mutex
	candidates []*member
}

// NewSelector returns an empty set.
func (t *Table) NewSelector() (FD, error) {
	s := &selector{table: t, woken: make(chan struct{}, 1), members: map[FD]*member{}}
	return t.Install(NewResource(s, func() error {
		s.changing.Lock()
		defer s.changing.Unlock()
		for fd := range s.members {
			s.remove(fd)
		}
		return nil
	}))
}

func (s *selector) nominate(m *member) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !m.isCandidate {
		m.isCandidate, s.candidates = true, append(s.candidates, m)
	}
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *selector) remove(fd FD) {
	if m := s.members[fd]; m != nil {
		delete(s.members, fd)
		s.table.poller.remove(&m.waiter, 0, []Interest{m.Interest})
	}
}

// Watch sets the events for which a selector reports a socket: always, or only once. With none, the socket leaves the set.
func (t *Table) Watch(set, fd FD, events int16, once bool) error {
	_, err := WithResource(t, set, func(s *selector) (*member, error) {
		s.changing.Lock()
		defer s.changing.Unlock()
		if s.remove(fd); events == 0 {
			return nil, nil
		}
		d, err := t.Peek(fd)
		if err != nil {
			return nil, err
		}
		defer t.Done(d) // a member does not keep its socket open
		m := &member{Interest: Interest{d, events}, fd: fd, isOnce: once}
		m.waiter.notify = func() { s.nominate(m) }
		s.members[fd] = m
		s.nominate(m)
		return m, nil
	})
	return err
}

// Select waits until members of a set are ready, and returns at most so many.
func (t *Table) Select(c Caller, set FD, most int, timeout time.Duration) ([]PollFD, error) {
	return WithResource(t, set, func(s *selector) ([]PollFD, error) {
		for clock := (countdown{timeout: timeout}); ; {
			ready := s.take(most)
			left := clock.left()
			if len(ready) > 0 || left == 0 {
				return ready, nil
			}
			if err := t.WaitFor(c, s.woken, left); err != nil {
				return nil, err
			}
		}
	})
}

// takeCandidates returns those that are still members and open, each with a reference.
func (s *selector) takeCandidates() (open []*member, interests []Interest) {
	s.mu.Lock()
	all := s.candidates
	s.candidates = nil
	for _, m := range all {
		m.isCandidate = false
	}
	s.mu.Unlock()
	for _, m := range all {
		switch {
		case s.members[m.fd] != m:
		case m.Descriptor.IsShut() || !m.Descriptor.Retain():
			s.remove(m.fd)
		default:
			s.table.poller.remove(&m.waiter, 0, []Interest{m.Interest})
			open, interests = append(open, m), append(interests, m.Interest)
		}
	}
	return open, interests
}

func (s *selector) take(most int) (ready []PollFD) {
	s.changing.Lock()
	defer s.changing.Unlock()
	candidates, interests := s.takeCandidates()
	if len(candidates) == 0 {
		return nil
	}
	var reported []*member
	for i, events := range readyNow(interests...) {
		m := candidates[i]
		if events == 0 && s.table.poller.add(&m.waiter, 0, interests[i:i+1]) != nil {
			events = posix.POLLERR
		}
		switch {
		case events == 0:
		case len(ready) == most:
			s.nominate(m)
		default:
			ready, reported = append(ready, PollFD{m.fd, m.Events, events}), append(reported, m)
		}
		s.table.Done(m.Descriptor)
	}
	for _, m := range reported { // behind those for which there was no room
		if m.isOnce {
			s.remove(m.fd)
		} else {
			s.nominate(m)
		}
	}
	return ready
}
