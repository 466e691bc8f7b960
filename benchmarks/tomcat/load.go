package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// exchange is a request, which is a POST if it has a body, and the only right answer.
type exchange struct{ path, body, want string }

func exchanges() []exchange {
	const rows = 50
	var table strings.Builder
	for i := range rows {
		fmt.Fprintln(&table, i, i*rows)
	}
	upload := strings.Repeat("uploaded text\n", 300)
	return []exchange{
		{fmt.Sprint("/api/table?n=", rows), "", table.String()},
		{"/api/echo", upload, upload},
		{"/api/session?name=cr%C3%A8me", "", "crème"},
		{"/page.txt", "", strings.Repeat("static text\n", 1000)},
	}
}

// load counts what its clients have done.
type load struct {
	url            string
	served, failed atomic.Int64
	firstFailure   atomic.Pointer[error]
}

// client sends one request after another until ctx ends, no closer together than gap.
func (l *load) client(ctx context.Context, gap time.Duration) {
	client := &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	defer client.CloseIdleConnections()
	all, start := exchanges(), time.Now()
	for i := 0; ctx.Err() == nil; i++ {
		time.Sleep(time.Until(start.Add(time.Duration(i) * gap)))
		if err := l.send(client, all[i%len(all)]); err != nil {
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
		reply, err = client.Post(l.url+x.path, "text/plain", strings.NewReader(x.body))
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
