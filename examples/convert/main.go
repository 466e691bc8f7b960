// Command convert is an HTTP service that converts a stranger's XML document with a stranger's stylesheet. Each request
// gets a fresh VM in a sandbox, so neither can read a file, open a connection, run for long, or meet another request.
//
//	go run ./examples/convert &
//	curl -F document=@examples/convert/letter.xml -F stylesheet=@examples/convert/letter.xsl localhost:8080
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"log"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

var (
	//go:embed letter.xml
	sampleDocument string
	//go:embed letter.xsl
	sampleStylesheet string
)

const mostBytes = 8 << 20

func main() {
	c, err := newConverter(context.Background(), "", func(d bromo.Denial) { log.Print("denied: ", d) })
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: "localhost:8080", Handler: c, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

type converter struct {
	warmed *bromo.Snapshot
	pool   *bromo.Pool
}

// newConverter warms one VM on the sample. Those that serve are copies of it.
func newConverter(ctx context.Context, javaHome string, onDenial func(bromo.Denial)) (*converter, error) {
	cfg := bromo.Config{JavaHome: javaHome, MaxHeap: 128 << 20, Sandbox: &bromo.Sandbox{}}
	vm, err := bromo.New(ctx, cfg)
	if err != nil {
		return nil, err
	}
	defer vm.Close()
	for range 20 {
		if err := transform(ctx, vm, strings.NewReader(sampleDocument), strings.NewReader(sampleStylesheet), io.Discard); err != nil {
			return nil, err
		}
	}
	if cfg.Snapshot, err = vm.Snapshot(ctx, nil); err != nil {
		return nil, err
	}
	cfg.Sandbox = &bromo.Sandbox{Quotas: bromo.Quotas{ProcessorTime: 5 * time.Second}, OnDenial: onDenial}
	pool, err := bromo.NewPool(ctx, cfg, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, errors.Join(err, cfg.Snapshot.Close())
	}
	return &converter{cfg.Snapshot, pool}, nil
}

func (c *converter) Close() error { return errors.Join(c.pool.Close(), c.warmed.Close()) }

func (c *converter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, mostBytes)
	document, _, documentErr := r.FormFile("document")
	stylesheet, _, stylesheetErr := r.FormFile("stylesheet")
	if err := errors.Join(documentErr, stylesheetErr); err != nil {
		http.Error(w, "Send the files document and stylesheet: "+err.Error(), http.StatusBadRequest)
		return
	}
	var result boundedBuffer
	err := c.pool.Do(r.Context(), func(vm *bromo.VM) error { return transform(r.Context(), vm, document, stylesheet, &result) })
	_, threw := errors.AsType[*bromo.Exception](err)
	_, greedy := errors.AsType[*bromo.QuotaError](err)
	switch {
	case threw || greedy:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "application/octet-stream") // no browser must run what a stranger wrote
		_, _ = result.held.WriteTo(w)                              // a client that has left needs no answer
	}
}

func transform(ctx context.Context, vm *bromo.VM, document, stylesheet io.Reader, result io.Writer) error {
	const streams = "javax.xml.transform.stream."
	object := bromo.To[*bromo.Object](ctx)
	factory, factoryErr := object(vm.CallStatic(ctx, "javax.xml.transform.TransformerFactory", "newDefaultInstance"))
	rules, rulesErr := vm.NewObject(ctx, streams+"StreamSource", stylesheet)
	in, inErr := vm.NewObject(ctx, streams+"StreamSource", document)
	out, outErr := vm.NewObject(ctx, streams+"StreamResult", result)
	if err := errors.Join(factoryErr, rulesErr, inErr, outErr); err != nil {
		return err
	}
	transformer, err := object(factory.Call(ctx, "newTransformer", rules))
	if err != nil {
		return err
	}
	_, err = transformer.Call(ctx, "transform", in, out)
	return err
}

// boundedBuffer is needed because no quota counts what Java hands to Go.
type boundedBuffer struct{ held bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.held.Len()+len(p) > mostBytes {
		return 0, errors.New("the result is too large")
	}
	return b.held.Write(p)
}
