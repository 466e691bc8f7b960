package callpool

// Package testing/synctest runs a test in a bubble, which owns every channel, timer and goroutine that is made in it,
// and ends the process if one is used from outside. A VM makes those as it goes, and shares them among all callers. So
// a call steps out of the bubble, and steps back in only to run the program's own code.

import (
	"context"
	"errors"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
)

type bubble struct {
	goroutine.Bubble
	ctx context.Context // the caller's, which only the bubble may use
}

// bubbleOf returns the caller's bubble, or nil.
func bubbleOf(ctx context.Context) *bubble {
	if !goroutine.InBubble() {
		return nil
	}
	return &bubble{goroutine.Current(), ctx}
}

// Outside runs f in no bubble, with a context that ends when ctx does. It refuses if that has ended already.
func Outside(ctx context.Context, f func(context.Context) error) error {
	if ctx.Err() != nil {
		return refusal(ctx)
	}
	if !goroutine.InBubble() {
		return f(ctx)
	}
	proxy, cancel := context.WithCancel(context.WithoutCancel(ctx))
	outside := func(g func()) {
		defer goroutine.Leave().Enter()
		g()
	}
	outside(func() { proxy.Done() }) // the first call makes the channel
	defer outside(cancel)
	defer context.AfterFunc(ctx, func() { outside(cancel) })()

	var err error
	outside(func() { err = f(proxy) })
	if cancelled, ok := errors.AsType[Cancelled](err); ok && ctx.Err() != nil {
		return Cancelled{Cancellation(ctx).error, cancelled.Refused}
	}
	return err
}

func (p *Pool) doOutside(ctx context.Context, body func(*Thread) error) error {
	left := bubbleOf(ctx)
	return Outside(ctx, func(ctx context.Context) error {
		return p.do(ctx, func(t *Thread) error {
			t.bubble = left
			defer func() { t.bubble = nil }()
			return body(t)
		})
	})
}

// AsCaller runs f in the bubble that the thread's call came from, if any.
func (t *Thread) AsCaller(f func()) {
	if t.bubble != nil {
		t.bubble.Enter()
		defer goroutine.Leave()
	}
	f()
}
