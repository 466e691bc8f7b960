// Package download fetches files over HTTP for the tools, with the patience that real networks need. The VM never uses it.
package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Status is an answer other than 200.
type Status int

func (s Status) Error() string { return fmt.Sprintf("%d %s", int(s), http.StatusText(int(s))) }

// transient marks a failure that another attempt may not have.
type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// Transient marks an error as worth a Retry.
func Transient(err error) error { return transient{err} }

// Retry runs attempt until it succeeds, or fails for good, at most four times.
func Retry(ctx context.Context, attempt func() error) error {
	const firstPause, lastPause = 250 * time.Millisecond, time.Second
	for pause := firstPause; ; pause *= 2 {
		err := attempt()
		if _, again := errors.AsType[transient](err); !again || pause > lastPause {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// stallLimit is how long a server may send nothing.
const stallLimit = time.Minute

// Get starts a download, and returns its size, or zero if that is not known. No error quotes a URL, which may hold a token.
func Get(ctx context.Context, client *http.Client, address string) (io.ReadCloser, int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	b := &body{cancel: cancel, stall: time.AfterFunc(stallLimit, func() { cancel(errors.New("the server has stopped sending")) })}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	var response *http.Response
	if err == nil {
		request.Header.Set("User-Agent", "bromoctl")
		request.Header.Set("Accept-Encoding", "identity") // a checksum is of the file as it is stored
		response, err = client.Do(request)
	}
	if err != nil {
		b.stop()
		return nil, 0, describe(err)
	}
	b.content = response.Body
	status := response.StatusCode
	if status == http.StatusOK {
		return b, max(response.ContentLength, 0), nil
	}
	_ = b.Close() // only the status matters
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return nil, 0, transient{Status(status)}
	}
	return nil, 0, Status(status)
}

func describe(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if _, distrusted := errors.AsType[*tls.CertificateVerificationError](err); distrusted {
		return err
	}
	return transient{err}
}

type body struct {
	content io.ReadCloser
	stall   *time.Timer
	cancel  context.CancelCauseFunc
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.content.Read(p)
	b.stall.Reset(stallLimit)
	if err != nil && err != io.EOF {
		err = transient{err}
	}
	return n, err
}

func (b *body) stop() {
	b.stall.Stop()
	b.cancel(nil)
}

func (b *body) Close() error {
	defer b.stop()
	return b.content.Close()
}

// Counter is a writer that passes on only how much it is given.
type Counter func(n int)

func (c Counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
