// Package signals holds what belongs to the whole process, and not to one VM: its signals.
package signals

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
)

// Quit is the number of the signal that asks for a thread dump.
const Quit = int(syscall.SIGQUIT)

// Owner passes the signals of a process that exists for one VM to Java's handlers.
type Owner struct {
	received chan os.Signal
	handlers sync.Map // of syscall.Signal to func()
	// Go takes each signal over on a thread of its own, which is slow. Until Settle, nobody waits for that.
	starting  sync.WaitGroup
	isSettled atomic.Bool
}

// Own takes over the process's signals. Those that Go would swallow get the system's default effect, as on java.
func Own() *Owner {
	o := &Owner{received: make(chan os.Signal, 8)}
	for _, sig := range swallowedByGo() {
		o.Handle(int(sig), nil)
	}
	go func() {
		for number := range o.received {
			if handler, ok := o.handlers.Load(number); ok {
				handler.(func())()
			}
		}
	}()
	return o
}

// Handle calls handler for each signal of that number, or restores the default action if handler is nil.
func (o *Owner) Handle(number int, handler func()) {
	sig := syscall.Signal(number)
	switch _, taken := o.handlers.Load(sig); {
	case !taken && signal.Ignored(sig): // as under nohup
	case handler == nil:
		o.starting.Wait()
		o.handlers.Store(sig, func() {})
		restoreDefault(sig)
	case o.isSettled.Load():
		o.handlers.Store(sig, handler)
		signal.Notify(o.received, sig)
	default:
		o.handlers.Store(sig, handler)
		o.starting.Go(func() { signal.Notify(o.received, sig) })
	}
}

// Settle returns once all handlers are in force. Later ones are so at once. It must come before the program runs.
func (o *Owner) Settle() {
	o.isSettled.Store(true)
	o.starting.Wait()
}

// Ignore discards a signal.
func (o *Owner) Ignore(number int) {
	o.starting.Wait()
	o.handlers.Store(syscall.Signal(number), func() {})
	signal.Ignore(syscall.Signal(number))
}

// Raise sends the process a signal.
func (o *Owner) Raise(number int) error { return o.raise(syscall.Signal(number)) }
