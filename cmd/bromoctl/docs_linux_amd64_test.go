package main

import (
	"flag"
	"fmt"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the drawings in the docs")

// transcript is a block of the docs that shows a command and its output: whole, or from the line that sed would find.
var transcript = regexp.MustCompile("(?ms)^```console\n(\\$ bromoctl ([^|\n]*)(?:\\| sed -n '/([^\n]*)/,\\$p')?\n).*?^```$")

func outputFrom(t *testing.T, line, first string) string {
	out := expect(t, line)
	at := strings.Index(out, first)
	if at < 0 {
		t.Fatalf("%s: no line has %q in\n%s", line, first, out)
	}
	return out[strings.LastIndexByte(out[:at], '\n')+1:]
}

// keepCurrent passes over the number of handles and the JDK's line numbers, which change with the JDK's boot and release.
func keepCurrent(t *testing.T, path string, rewrite func(string) string) {
	old, err := os.ReadFile(path)
	must(t, err)
	current, varying := rewrite(string(old)), regexp.MustCompile(`handles +\d+|Error.java:\d+ -*`)
	if *update {
		must(t, os.WriteFile(path, []byte(current), 0o644))
	} else if diff := cmp.Diff(varying.ReplaceAllString(string(old), ""), varying.ReplaceAllString(current, "")); diff != "" {
		t.Errorf("%s is out of date; run go test ./cmd/bromoctl -run Docs -update\n%s", path, diff)
	}
}

func TestDocsShowWhatTheToolsPrint(t *testing.T) {
	for _, path := range []string{"../../docs/architecture.md", "../../docs/diagnostics.md"} {
		keepCurrent(t, path, func(text string) string {
			if !transcript.MatchString(text) {
				t.Errorf("%s has no transcript", path)
			}
			return transcript.ReplaceAllStringFunc(text, func(block string) string {
				parts := transcript.FindStringSubmatch(block)
				return "```console\n" + parts[1] + outputFrom(t, parts[2], parts[3]) + "```"
			})
		})
	}
	keepCurrent(t, "../../docs/stack.svg", func(string) string {
		drawing, _, _ := strings.Cut(outputFrom(t, "frames --at First.add -- -cp classes First", "--- entry frame"), "--- Go")
		return picture(strings.Split(strings.TrimSpace(drawing), "\n"))
	})
}

// picture sets a drawing's text in SVG, with a band for each heading and for add's arguments.
func picture(lines []string) string {
	const width, lineHeight = 780, 17
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="monospace" font-size="12">`+"\n", width, len(lines)*lineHeight+6)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff" stroke="#d8dce2"/>` + "\n")
	for i, line := range lines {
		band, weight := "none", "normal"
		if strings.HasPrefix(line, "---") {
			band, weight, line = "#dfe6ef", "bold", strings.Trim(line, "- ")
		} else if strings.HasSuffix(line, "pushed by First.main") {
			band = "#fff0b8"
		}
		fmt.Fprintf(&svg, `<rect y="%d" width="100%%" height="%d" fill="%s"/><text x="10" y="%d" font-weight="%s" xml:space="preserve">%s</text>`+"\n",
			i*lineHeight, lineHeight, band, i*lineHeight+13, weight, html.EscapeString(line))
	}
	return svg.String() + "</svg>\n"
}
