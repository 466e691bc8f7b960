//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func request(t *testing.T, document string) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, text := range map[string]string{"document": document, "stylesheet": sampleStylesheet} {
		file, err := form.CreateFormFile(name, name)
		check(t, err)
		_, err = io.WriteString(file, text)
		check(t, err)
	}
	check(t, form.Close())
	r := httptest.NewRequest(http.MethodPost, "/", &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return r
}

func TestConverter(t *testing.T) {
	c, err := newConverter(t.Context(), javatest.Home(t), func(d bromo.Denial) { t.Log(d) })
	check(t, err)
	defer c.Close()
	secret := t.TempDir() + "/secret"
	check(t, os.WriteFile(secret, []byte("secret"), 0o600))
	for _, want := range []struct {
		document string
		status   int
		answer   string
	}{
		{"<!DOCTYPE letter [<!ENTITY e SYSTEM 'file:" + secret + "'>]><letter><to>&e;</to></letter>", http.StatusUnprocessableEntity, secret},
		{"<letter>", http.StatusUnprocessableEntity, "must start and end"},
		{sampleDocument, http.StatusOK, "Dear Ada: The engine works."},
	} {
		w := httptest.NewRecorder()
		c.ServeHTTP(w, request(t, want.document))
		if w.Code != want.status || !strings.Contains(w.Body.String(), want.answer) {
			t.Errorf("%s: got %d %q", want.document, w.Code, w.Body)
		}
	}
}
