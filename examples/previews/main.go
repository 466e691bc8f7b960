// Command previews is an HTTP service that renders a page of a PDF as a PNG, on PDFBox 2.
//
//	go run ./examples/previews /usr/share/java/{pdfbox2,fontbox2,commons-logging}.jar &
//	curl --data-binary @examples/previews/sample.pdf 'localhost:8080/?page=1&width=600' > page.png
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/examples/previews/pdfbox"
)

//go:generate go run ../../cmd/bromoctl bind --only -p pdfbox -o pdfbox/pdfbox.go -c *.PDDocument -c *.PDPage -c *.PDRectangle -c *.PDFRenderer /usr/share/java/pdfbox2.jar

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: previews pdfbox.jar fontbox.jar commons-logging.jar")
	}
	vm, err := bromo.New(context.Background(), bromo.Config{ClassPath: os.Args[1:]})
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: "localhost:8080", Handler: previews{vm}, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

type previews struct{ vm *bromo.VM }

const widest = 2000

func (p previews) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, pageErr := strconv.ParseUint(cmp.Or(r.URL.Query().Get("page"), "1"), 10, 30)
	width, widthErr := strconv.Atoi(cmp.Or(r.URL.Query().Get("width"), "600"))
	if pageErr != nil || widthErr != nil || page < 1 || width < 1 || width > widest {
		http.Error(w, "Pages count from 1, and the width is from 1 to "+strconv.Itoa(widest)+".", http.StatusBadRequest)
		return
	}
	pdf, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 32<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// A client that hangs up must not stop PDFBox midway, since all requests share its caches. Only a runaway is stopped.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
	defer cancel()

	png, err := p.render(ctx, pdf, int32(page-1), float32(width))
	switch exception, threw := errors.AsType[*bromo.Exception](err); {
	case threw:
		http.Error(w, exception.Message, http.StatusUnprocessableEntity)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "image/png")
		_, _ = w.Write(png) // a client that has left needs no answer
	}
}

func (p previews) render(ctx context.Context, pdf []byte, index int32, width float32) (_ []byte, err error) {
	document, err := pdfbox.PDDocumentLoadBytes(ctx, p.vm, pdf)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, document.Close(ctx)) }()

	scale, err := scaleTo(ctx, document, index, width)
	if err != nil {
		return nil, err
	}
	renderer, err := pdfbox.NewPDFRenderer(ctx, p.vm, document)
	if err != nil {
		return nil, err
	}
	image, err := renderer.RenderImageScale(ctx, index, scale)
	if err != nil {
		return nil, err
	}
	var png bytes.Buffer
	_, err = p.vm.CallStatic(ctx, "javax.imageio.ImageIO", "write", image, "png", &png)
	return png.Bytes(), err
}

func scaleTo(ctx context.Context, document *pdfbox.PDDocument, index int32, width float32) (float32, error) {
	page, err := document.GetPage(ctx, index)
	if err != nil {
		return 0, err
	}
	box, err := page.GetCropBox(ctx)
	if err != nil {
		return 0, err
	}
	pageWidth, widthErr := box.GetWidth(ctx)
	pageHeight, heightErr := box.GetHeight(ctx)
	return width / max(pageWidth, pageHeight/4), cmp.Or(widthErr, heightErr) // a page may claim any shape
}
