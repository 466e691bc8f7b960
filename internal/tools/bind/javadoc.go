package bind

import (
	"html"
	"regexp"
	"strings"
	"unicode"
)

// javadoc is the text between /** and */.
type javadoc string

var (
	margin     = regexp.MustCompile(`(?m)^[ \t]*\*+ ?`)
	blockTag   = regexp.MustCompile(`(?m)^\s*@(\w+)`)
	inlineTag  = regexp.MustCompile(`(?s)\{@(\w+)\s*((?:[^{}]|\{[^{}]*\})*)\}`)
	reference  = regexp.MustCompile(`^([^\s(]*(?:\([^)]*\))?)\s*`)
	sample     = regexp.MustCompile(`(?is)<pre[^>]*>(.*?)</pre>`)
	breakTag   = regexp.MustCompile(`(?i)</?(?:p|ul|ol|dl|dt|table|tr|blockquote|h\d|br)\b[^>]*>|\n[ \t]*\n`)
	itemTag    = regexp.MustCompile(`(?i)<li\b[^>]*>`)
	anyHTMLTag = regexp.MustCompile(`</?[a-zA-Z][^>]*>`)
)

const paragraphBreak = "\x00"

// comment turns the text into paragraphs of a Go comment, each after an empty line. Every line starts with "// ", so none
// can be a directive.
func (d javadoc) comment(deprecated bool) (comment []byte) {
	text := strings.Map(printable, margin.ReplaceAllString(strings.ToValidUTF8(string(d), ""), ""))
	parts, tags := blockTag.Split(text, -1), blockTag.FindAllStringSubmatch(text, -1)
	add := func(paragraph []byte) {
		if len(paragraph) > 0 {
			comment = append(append(comment, "//\n"...), paragraph...)
		}
	}
	description := inlineTag.ReplaceAllStringFunc(parts[0], inline)
	samples := sample.FindAllStringSubmatch(description, -1)
	for i, prose := range sample.Split(description, -1) {
		prose = itemTag.ReplaceAllString(breakTag.ReplaceAllString(prose, paragraphBreak), paragraphBreak+"• ")
		for paragraph := range strings.SplitSeq(prose, paragraphBreak) {
			add(wrap(plain(paragraph)))
		}
		if i < len(samples) {
			add(code(plain(samples[i][1])))
		}
	}
	var notes []byte
	reason := "the library says so."
	for i, tag := range tags {
		content := strings.TrimSpace(plain(inlineTag.ReplaceAllStringFunc(parts[i+1], inline)))
		words := strings.Fields(content)
		switch {
		case tag[1] == "param" && len(words) > 1 && !strings.HasPrefix(strings.TrimSpace(parts[i+1]), "<"):
			notes = append(notes, item(words[0]+": "+strings.Join(words[1:], " "))...)
		case tag[1] == "return" && content != "":
			notes = append(notes, item("result: "+content)...)
		case tag[1] == "deprecated" && content != "":
			reason = content
		}
	}
	add(notes)
	if deprecated {
		add(wrap("Deprecated: " + reason))
	}
	return comment
}

func printable(r rune) rune {
	if r == '\n' || r == '\t' || unicode.IsPrint(r) {
		return r
	}
	return -1
}

// inline gives the HTML for a tag such as {@code x} or {@link Class#method label}.
func inline(tag string) string {
	parts := inlineTag.FindStringSubmatch(tag)
	content := parts[2]
	if strings.HasPrefix(parts[1], "link") || parts[1] == "value" {
		target := reference.FindString(content)
		if label := content[len(target):]; label != "" {
			return label
		}
		content = strings.ReplaceAll(strings.TrimPrefix(target, "#"), "#", ".")
	}
	return html.EscapeString(content)
}

func plain(markup string) string {
	return strings.Map(printable, strings.ReplaceAll(html.UnescapeString(anyHTMLTag.ReplaceAllString(markup, "")), "\u00a0", " "))
}

func wrap(text string) []byte { return fill(text, "//", "//") }

func item(text string) []byte { return fill(text, "//   -", "//    ") }

// fill breaks text into lines, with a start for the first and one for the others.
func fill(text, first, other string) (lines []byte) {
	const width = 110
	line := first
	for i, word := range strings.Fields(strings.ReplaceAll(text, "+build", "+ build")) { // which Go would take for a constraint
		if i > 0 && len(line)+len(word) >= width {
			lines, line = append(lines, line+"\n"...), other
		}
		line += " " + word
	}
	if line == first {
		return nil
	}
	return append(lines, line+"\n"...)
}

func code(text string) (lines []byte) {
	for line := range strings.Lines(strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n")) {
		lines = append(lines, "//\t"+strings.ReplaceAll(strings.TrimRight(line, " \t\n"), "+build", "+ build")+"\n"...)
	}
	return lines
}
