//go:build linux || darwin

package platform

import (
	"cmp"
	"strings"
)

// locales returns those for messages and for text. As in the C library, one category whose locale is not installed
// leaves them all at C.
func locales(getenv func(string) string, encodingOf func(name string, getenv func(string) string) (string, bool)) (display, format locale) {
	nameFor := func(category string) string { return cmp.Or(getenv("LC_ALL"), getenv(category), getenv("LANG"), "C") }
	encodings := map[string]string{}
	for category := range strings.FieldsSeq(categories) {
		name := nameFor("LC_" + category)
		if _, known := encodings[name]; known {
			continue
		}
		encoding, installed := encodingOf(name, getenv)
		if !installed {
			return localeOf("C", ""), localeOf("C", "")
		}
		encodings[name] = encoding
	}
	messages, text := nameFor("LC_MESSAGES"), nameFor("LC_CTYPE")
	return localeOf(messages, encodings[messages]), localeOf(text, encodings[text])
}

const categories = "CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION"

// localeOf reads a name, which is language_COUNTRY.encoding@modifier.
func localeOf(name, encoding string) (l locale) {
	if name == "C" || name == "POSIX" {
		return locale{language: "en", country: "US", encoding: "ANSI_X3.4-1968"}
	}
	l.encoding = encoding
	name, modifier, _ := strings.Cut(name, "@")
	name, _, _ = strings.Cut(name, ".")
	l.language, l.country, _ = strings.Cut(name, "_")
	if l.language == "C" || l.language == "POSIX" {
		l.language = "en"
	}
	if l.encoding == "" || strings.EqualFold(strings.ReplaceAll(l.encoding, "-", ""), "utf8") {
		l.encoding = "UTF-8"
	} else if part, ok := strings.CutPrefix(l.encoding, "iso8859"); ok { // as "locale -a" spells it
		l.encoding = "ISO-8859-" + strings.TrimPrefix(part, "-")
	}
	switch modifier {
	case "latin", "iqtelif":
		l.script = "Latn"
	case "cyrillic":
		l.script = "Cyrl"
	case "devanagari":
		l.script = "Deva"
	case "valencia":
		l.variant = modifier
	}
	return l
}
