//go:build linux

package platform

import (
	"cmp"
	"strings"
)

type locale struct{ language, script, country, variant, encoding string }

// localeOf reads a category's locale from its name, language_COUNTRY.encoding@modifier. It need not be installed.
func localeOf(getenv func(string) string, category string) (l locale) {
	name := cmp.Or(getenv("LC_ALL"), getenv(category), getenv("LANG"), "C")
	if name == "C" || name == "POSIX" {
		return locale{language: "en", country: "US", encoding: "ANSI_X3.4-1968"}
	}
	name, modifier, _ := strings.Cut(name, "@")
	name, l.encoding, _ = strings.Cut(name, ".")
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
