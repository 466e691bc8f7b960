//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestPreviews(t *testing.T) {
	jars := []string{"/usr/share/java/pdfbox2.jar", "/usr/share/java/fontbox2.jar", "/usr/share/java/commons-logging.jar"}
	javatest.Installed(t, jars[0])
	vm, err := bromo.New(t.Context(), bromo.Config{JavaHome: javatest.Home(t), ClassPath: jars, Options: []string{"-Duser.home=" + t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	defer vm.Close()
	sample, err := os.ReadFile("sample.pdf")
	if err != nil {
		t.Fatal(err)
	}
	post := func(query string, pdf []byte) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		previews{vm}.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/?"+query, bytes.NewReader(pdf)))
		return answer
	}

	// The README shows this very preview.
	answer := post("width=420", sample)
	got, err := png.Decode(bytes.NewReader(answer.Body.Bytes()))
	if err != nil {
		t.Fatalf("status %d: %.200s", answer.Code, answer.Body)
	}
	if want := readPNG(t, "../../docs/preview.png"); got.Bounds() != want.Bounds() || distance(got, want) > 1 {
		t.Errorf("a picture of %v differs from that of %v by %.1f levels", got.Bounds(), want.Bounds(), distance(got, want))
	}
	for query, status := range map[string]int{"page=2": http.StatusUnprocessableEntity, "width=99999": http.StatusBadRequest, "page=0": http.StatusBadRequest} {
		if answer := post(query, sample); answer.Code != status {
			t.Errorf("%s: status %d, want %d", query, answer.Code, status)
		}
	}
	if answer := post("", []byte("no PDF")); answer.Code != http.StatusUnprocessableEntity {
		t.Errorf("for no PDF: status %d", answer.Code)
	}
}

func readPNG(t *testing.T, name string) image.Image {
	file, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// distance is the mean difference in green, out of 255.
func distance(a, b image.Image) float64 {
	sum, size := 0.0, a.Bounds().Size()
	for i := range size.X * size.Y {
		_, first, _, _ := a.At(i%size.X, i/size.X).RGBA()
		_, second, _, _ := b.At(i%size.X, i/size.X).RGBA()
		sum += float64(max(first, second)-min(first, second)) / 257
	}
	return sum / float64(size.X*size.Y)
}
