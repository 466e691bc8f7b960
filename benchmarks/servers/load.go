package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// load counts what its clients have done.
type load struct {
	url            string
	exchanges      []exchange
	loaded         time.Duration
	served, failed atomic.Int64
	firstFailure   atomic.Pointer[error]
}

// apply runs some clients for a while.
func (l *load) apply(clients int, gap, duration time.Duration) {
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()
	var all sync.WaitGroup
	for range clients {
		all.Go(func() { l.client(ctx, gap) })
	}
	all.Wait()
	l.loaded += time.Since(start)
}

// client sends one request after another until ctx ends, no closer together than gap.
func (l *load) client(ctx context.Context, gap time.Duration) {
	client := &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	defer client.CloseIdleConnections()
	start := time.Now()
	for i := 0; ctx.Err() == nil; i++ {
		time.Sleep(time.Until(start.Add(time.Duration(i) * gap)))
		if err := l.send(client, l.exchanges[i%len(l.exchanges)]); err != nil {
			l.failed.Add(1)
			l.firstFailure.CompareAndSwap(nil, &err)
		} else {
			l.served.Add(1)
		}
	}
}

func (l *load) send(client *http.Client, x exchange) (err error) {
	var reply *http.Response
	if x.body == "" {
		reply, err = client.Get(l.url + x.path)
	} else {
		reply, err = client.Post(l.url+x.path, "application/json", strings.NewReader(x.body))
	}
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	got, err := io.ReadAll(reply.Body)
	if err == nil && (reply.StatusCode != http.StatusOK || string(got) != x.want) {
		err = fmt.Errorf("%s gave %s and %.80q", x.path, reply.Status, got)
	}
	return err
}
