//go:build linux || darwin

package platform

import (
	"testing"
	"time"
)

func TestLocales(t *testing.T) {
	for _, test := range []struct {
		env  map[string]string
		want locale
	}{
		{nil, locale{language: "en", country: "US", encoding: "ANSI_X3.4-1968"}},
		{map[string]string{"LANG": "sr_RS@latin", "LC_TIME": "xx_YY"}, locale{language: "en", country: "US", encoding: "ANSI_X3.4-1968"}},
		{map[string]string{"LANG": "C.utf8"}, locale{language: "en", encoding: "UTF-8"}},
		{map[string]string{"LANG": "C", "LC_CTYPE": "de_AT.iso885915@euro"}, locale{language: "de", country: "AT", encoding: "ISO-8859-15"}},
		{map[string]string{"LC_CTYPE": "C", "LC_ALL": "sr_RS@latin"}, locale{language: "sr", script: "Latn", country: "RS", encoding: "UTF-8"}},
	} {
		installed := map[string]string{"C": "ANSI_X3.4-1968", "C.utf8": "UTF-8", "de_AT.iso885915@euro": "ISO-8859-15", "sr_RS@latin": "UTF-8"}
		_, got := locales(func(name string) string { return test.env[name] }, func(name string, _ func(string) string) (string, bool) {
			return installed[name], installed[name] != ""
		})
		if got != test.want {
			t.Errorf("%v: got %+v, want %+v", test.env, got, test.want)
		}
	}
}

func TestOffsetsOfPOSIXRules(t *testing.T) {
	july := time.Date(2030, time.July, 1, 0, 0, 0, 0, time.UTC)
	for rule, want := range map[string]string{
		"UTC0":                       "GMT",
		"not a rule":                 "GMT",
		"XYZ3:30":                    "GMT-03:30",
		"CET-1CEST,M3.5.0,M10.5.0/3": "GMT+02:00",
	} {
		if got := offsetName(zoneFileOf(rule), july); got != want {
			t.Errorf("%s: got %s, want %s", rule, got, want)
		}
	}
}
