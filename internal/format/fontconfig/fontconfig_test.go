package fontconfig

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/gofont/gosmallcaps"
)

type machine fstest.MapFS

func (machine) Getenv(name string) string { return map[string]string{"HOME": "/home/me"}[name] }

func (m machine) ReadFile(name string) ([]byte, error) { return fs.ReadFile(fstest.MapFS(m), name[1:]) }

func (m machine) List(folder string) (names []string) {
	entries, _ := fs.ReadDir(fstest.MapFS(m), folder[1:])
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func withFonts() machine {
	return machine{
		"usr/share/fonts/go/regular.ttf": {Data: goregular.TTF},
		"usr/share/fonts/go/bold.TTF":    {Data: gobold.TTF},
		"usr/share/fonts/broken.otf":     {Data: []byte("OTTO")},
		"home/me/.fonts/mono.ttf":        {Data: gomono.TTF},
		"opt/caps.ttf":                   {Data: gosmallcaps.TTF},
	}
}

func TestChoice(t *testing.T) {
	configured := withFonts()
	configured["etc/fonts/fonts.conf"] = &fstest.MapFile{Data: []byte(`<?xml version="1.0"?><!DOCTYPE fontconfig SYSTEM "fonts.dtd">
		<fontconfig><dir>/usr/share/fonts</dir><include>conf.d</include><include>fonts.conf</include></fontconfig>`)}
	configured["etc/fonts/conf.d/60-mine.conf"] = &fstest.MapFile{Data: []byte(`<fontconfig><dir>/opt</dir>
		<alias><family>serif</family><prefer><family>Absent</family><family>go smallcaps</family></prefer></alias></fontconfig>`)}
	for _, c := range []struct {
		machine machine
		request Request
		want    string
	}{
		{withFonts(), Request{Family: "sans-serif"}, "/usr/share/fonts/go/regular.ttf"},
		{withFonts(), Request{Family: "sans-serif", IsBold: true, Language: "ja"}, "/usr/share/fonts/go/bold.TTF"},
		{withFonts(), Request{Family: "monospace"}, "/home/me/.fonts/mono.ttf"},
		{configured, Request{Family: "serif", IsBold: true}, "/opt/caps.ttf"},
		{configured, Request{Family: "monospace"}, "/usr/share/fonts/go/regular.ttf"},
		{machine{"spare/a.ttf": {Data: gomono.TTF}}, Request{Family: "serif"}, "/spare/a.ttf"},
	} {
		config := Load(c.machine, "/jdk/lib/fonts", "/spare")
		// All have the same characters, so none is worth falling back on.
		if chosen := config.Sort(config.Faces(), c.request); len(chosen) != 1 || chosen[0].File != c.want {
			t.Errorf("%+v: got %d faces from %v, want only %s", c.request, len(chosen), config.Files, c.want)
		}
	}
}

func TestANewFontIsNoticed(t *testing.T) {
	m := withFonts()
	before := Load(m, "/jdk/lib/fonts", "/spare")
	m["jdk/lib/fonts/carried.pfb"] = &fstest.MapFile{}
	after := Load(m, "/jdk/lib/fonts", "/spare")
	want := []string{"/jdk/lib/fonts", "/usr/share/fonts", "/usr/share/fonts/go", "/home/me/.fonts"}
	if before.Sum() == after.Sum() || !slices.Equal(after.Folders(), want) {
		t.Errorf("sums %x and %x, folders %v", before.Sum(), after.Sum(), after.Folders())
	}
}
