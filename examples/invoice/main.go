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
	"github.com/bromovm/bromo/examples/invoice/saxon"
)

//go:generate go run ../../cmd/bromoctl bind --only -p saxon -o saxon/saxon.go -c *.s9api.Processor -c *.s9api.XsltCompiler -c *.s9api.XsltExecutable -c *.s9api.Xslt30Transformer -c *.s9api.Serializer -c *.s9api.Destination /usr/share/java/Saxon-HE.jar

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
	vm      *bromo.VM
	rules   *saxon.XsltExecutable
	parsers *bromo.Object
}

func newValidator(ctx context.Context, cfg bromo.Config) (*validator, error) {
	cfg.Stderr = io.Discard // Saxon prints each error that it also throws
	vm, err := bromo.New(ctx, cfg)
	if err != nil {
		return nil, err
	}
	v := &validator{vm: vm}
	if err := errors.Join(v.compileRules(ctx), v.prepareParsers(ctx)); err != nil {
		return nil, errors.Join(err, vm.Close())
	}
	return v, nil
}

func (v *validator) compileRules(ctx context.Context) error {
	processor, err := saxon.NewProcessor(ctx, v.vm, false)
	if err != nil {
		return err
	}
	compiler, err := processor.NewXsltCompiler(ctx)
	if err != nil {
		return err
	}
	source, err := v.vm.NewObject(ctx, "javax.xml.transform.stream.StreamSource", strings.NewReader(rules))
	if err != nil {
		return err
	}
	v.rules, err = compiler.Compile(ctx, source)
	return err
}

// prepareParsers keeps an invoice, which comes from a stranger, from opening files or URLs.
func (v *validator) prepareParsers(ctx context.Context) (err error) {
	v.parsers, err = bromo.To[*bromo.Object](ctx)(v.vm.CallStatic(ctx, "javax.xml.parsers.SAXParserFactory", "newDefaultNSInstance"))
	if err != nil {
		return err
	}
	_, err = v.parsers.Call(ctx, "setFeature", "http://apache.org/xml/features/disallow-doctype-decl", true)
	return err
}

// sourceOf uses the JDK's own classes, which are called by name.
func (v *validator) sourceOf(ctx context.Context, invoice []byte) (*bromo.Object, error) {
	parser, err := bromo.To[*bromo.Object](ctx)(v.parsers.Call(ctx, "newSAXParser"))
	if err != nil {
		return nil, err
	}
	reader, err := parser.Call(ctx, "getXMLReader")
	if err != nil {
		return nil, err
	}
	input, err := v.vm.NewObject(ctx, "org.xml.sax.InputSource", bytes.NewReader(invoice))
	if err != nil {
		return nil, err
	}
	return v.vm.NewObject(ctx, "javax.xml.transform.sax.SAXSource", reader, input)
}

// check writes what is wrong with an invoice.
func (v *validator) check(ctx context.Context, invoice []byte, faults io.Writer) error {
	source, err := v.sourceOf(ctx, invoice)
	if err != nil {
		return err
	}
	transformer, err := v.rules.Load30(ctx)
	if err != nil {
		return err
	}
	serializer, err := transformer.NewSerializerOutputStream(ctx, faults)
	if err != nil {
		return err
	}
	return transformer.Transform(ctx, source, serializer)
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
	err = v.check(ctx, invoice, &faults)
	switch exception, threw := errors.AsType[*bromo.Exception](err); {
	case threw:
		http.Error(w, exception.Message, http.StatusBadRequest)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	case faults.Len() > 0:
		http.Error(w, strings.TrimSpace(faults.String()), http.StatusUnprocessableEntity)
	default:
		_, _ = io.WriteString(w, "The invoice is valid.\n") // a client that has left needs no answer
	}
}
