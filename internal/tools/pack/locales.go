package pack

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A resource of a locale has its language after the first underscore, as in FormatData_de_CH.class.
var resourceLanguage, languageTag = regexp.MustCompile(`^[A-Za-z]+_([a-z]{2,3})(?:[_.]|$)`), regexp.MustCompile(`^[a-z]{2,3}$`)

// kindred are the languages whose data builds on another's, or has been filed under another name.
var kindred = [][]string{{"no", "nb", "nn"}, {"he", "iw"}, {"id", "in"}, {"yi", "ji"}, {"fil", "tl"}}

// localeFilter keeps the resources of the languages of some locales, such as de or pt-BR, or of all if there are none.
func localeFilter(locales []string) (func(module, resource string) bool, error) {
	languages := []string{"en"}
	for _, locale := range locales {
		language, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(locale)), "_", "-"), "-")
		if !languageTag.MatchString(language) {
			return nil, fmt.Errorf("%q is not a locale, such as de or pt-BR", locale)
		}
		languages = append(languages, language)
		for _, family := range kindred {
			if slices.Contains(family, language) {
				languages = append(languages, family...)
			}
		}
	}
	return func(module, resource string) bool {
		if module != "jdk.localedata" || len(locales) == 0 {
			return true
		}
		match := resourceLanguage.FindStringSubmatch(path.Base(resource))
		return match == nil || slices.Contains(languages, match[1])
	}, nil
}
