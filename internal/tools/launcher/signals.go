package launcher

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// signals passes the process's signals to Java's handlers.
type signals struct {
	received chan os.Signal
	handlers sync.Map // of syscall.Signal to func()
}

func newSignals() *signals {
	s := &signals{received: make(chan os.Signal, 8)}
	go func() {
		for number := range s.received {
			if handler, ok := s.handlers.Load(number); ok {
				handler.(func())()
			}
		}
	}()
	return s
}

func (s *signals) Handle(number int, handler func()) {
	sig := syscall.Signal(number)
	switch _, taken := s.handlers.Load(sig); {
	case handler == nil:
		signal.Reset(sig)
	case !taken && signal.Ignored(sig): // as under nohup
	default:
		s.handlers.Store(sig, handler)
		signal.Notify(s.received, sig)
	}
}

func (s *signals) Ignore(number int) {
	s.handlers.Store(syscall.Signal(number), func() {})
	signal.Ignore(syscall.Signal(number))
}

func (*signals) Raise(number int) error {
	self, err := os.FindProcess(os.Getpid())
	if err != nil {
		return err
	}
	return self.Signal(syscall.Signal(number))
}
