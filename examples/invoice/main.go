// Command invoice is an HTTP service that validates invoices with XSLT 3, on Saxon.
//
//	go run ./examples/invoice /usr/share/java/Saxon-HE.jar &
//	curl --data-binary @examples/invoice/invoice.xml localhost:8080
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

//go:embed rules.xsl
var rules string

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: invoice path/to/Saxon-HE.jar")
	}
	v, err := newValidator(context.Background(), bromo.Config{ClassPath: os.Args[1:]})
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: "localhost:8080", Handler: v, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// validator compiles the rules once. All requests share them.
type validator struct {
	vm        *bromo.VM
	templates *bromo.Object
	parsers   *bromo.Object
}

func newValidator(ctx context.Context, cfg bromo.Config) (_ *validator, err error) {
	v := new(validator)
	cfg.Stderr = io.Discard // Saxon prints each error that it also throws
	if v.vm, err = bromo.New(ctx, cfg); err != nil {
		return nil, err
	}
	j := java{ctx: ctx, vm: v.vm}
	source := j.construct("javax.xml.transform.stream.StreamSource", strings.NewReader(rules))
	v.templates = j.call(j.construct("net.sf.saxon.TransformerFactoryImpl"), "newTemplates", source)
	// An invoice comes from a stranger, and must not make the parser open files or URLs.
	v.parsers = j.keep(v.vm.CallStatic(ctx, "javax.xml.parsers.SAXParserFactory", "newDefaultNSInstance"))
	j.call(v.parsers, "setFeature", "http://apache.org/xml/features/disallow-doctype-decl", true)
	if j.err != nil {
		return nil, errors.Join(j.err, v.vm.Close())
	}
	return v, nil
}

func (v *validator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	invoice, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// A client that hangs up must not stop Saxon midway, since all requests share it. Only a runaway is stopped.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
	defer cancel()

	var faults strings.Builder
	j := java{ctx: ctx, vm: v.vm}
	parser := j.call(j.call(v.parsers, "newSAXParser"), "getXMLReader")
	source := j.construct("javax.xml.transform.sax.SAXSource", parser, j.construct("org.xml.sax.InputSource", bytes.NewReader(invoice)))
	j.call(j.call(v.templates, "newTransformer"), "transform", source, j.construct("javax.xml.transform.stream.StreamResult", &faults))

	switch exception, threw := errors.AsType[*bromo.Exception](j.err); {
	case threw:
		http.Error(w, exception.Message, http.StatusBadRequest)
	case j.err != nil:
		http.Error(w, j.err.Error(), http.StatusServiceUnavailable)
	case faults.Len() > 0:
		http.Error(w, strings.TrimSpace(faults.String()), http.StatusUnprocessableEntity)
	default:
		_, _ = io.WriteString(w, "The invoice is valid.\n") // a client that has left needs no answer
	}
}

// java chains calls that return objects, and keeps the first error.
type java struct {
	ctx context.Context
	vm  *bromo.VM
	err error
}

func (j *java) keep(result any, err error) *bromo.Object {
	if j.err == nil {
		j.err = err
	}
	o, _ := result.(*bromo.Object)
	return o
}

func (j *java) construct(class string, args ...any) *bromo.Object {
	return j.keep(j.vm.NewObject(j.ctx, class, args...))
}

func (j *java) call(o *bromo.Object, method string, args ...any) *bromo.Object {
	return j.keep(o.Call(j.ctx, method, args...))
}
