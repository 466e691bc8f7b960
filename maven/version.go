package maven

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Versions are ordered as Maven's documentation has it: by their numbers and words, wherever the dots and dashes are. A
// number comes after any word, and the end of a version is like a zero or the word "final".

var versionToken = regexp.MustCompile(`[0-9]+|[^0-9._-]+`)

// ranks orders the words that Maven knows. Any other comes after them.
var ranks = map[string]int{"alpha": -5, "beta": -4, "milestone": -3, "rc": -2, "cr": -2, "snapshot": -1, "ga": 0, "final": 0, "release": 0, "sp": 1}

type token struct {
	rank int
	text string // of an unknown word, or a number without its leading zeros
}

const wordRank, numberRank = 2, 3

func tokens(version string) (all []token) {
	version = strings.ToLower(version)
	for _, at := range versionToken.FindAllStringIndex(version, -1) {
		text, after := version[at[0]:at[1]], version[at[1]:]
		if long := map[string]string{"a": "alpha", "b": "beta", "m": "milestone"}[text]; long != "" && after != "" && isDigit(after[0]) {
			text = long
		}
		if isDigit(text[0]) {
			all = append(all, token{numberRank, strings.TrimLeft(text, "0")})
			continue
		}
		for len(all) > 1 && all[len(all)-1] == (token{rank: numberRank}) { // 1.0-rc is 1-rc
			all = all[:len(all)-1]
		}
		if rank, known := ranks[text]; known {
			all = append(all, token{rank: rank})
		} else {
			all = append(all, token{wordRank, text})
		}
	}
	return all
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func compareVersions(a, b string) int {
	x, y := tokens(a), tokens(b)
	for i := range max(len(x), len(y)) {
		p, q := tokenAt(x, y, i), tokenAt(y, x, i)
		order := cmp.Compare(p.rank, q.rank)
		if order == 0 && p.rank == numberRank {
			order = cmp.Compare(len(p.text), len(q.text))
		}
		if order = cmp.Or(order, cmp.Compare(p.text, q.text)); order != 0 {
			return order
		}
	}
	return 0
}

// tokenAt pads a version to the length of another.
func tokenAt(version, other []token, i int) token {
	switch {
	case i < len(version):
		return version[i]
	case other[i].rank == numberRank:
		return token{rank: numberRank}
	default:
		return token{}
	}
}

func isRange(version string) bool {
	return strings.HasPrefix(version, "[") || strings.HasPrefix(version, "(")
}

// versionRange is a union of intervals.
type versionRange []interval

// interval has no bound where that is empty.
type interval struct {
	low, high            string
	openBelow, openAbove bool
}

var intervalSyntax = regexp.MustCompile(`^([\[(])([^,\[\]()]*)(,?)([^,\[\]()]*)([\])]),?`)

func parseRange(text string) (r versionRange, err error) {
	for rest := strings.ReplaceAll(text, " ", ""); rest != ""; {
		m := intervalSyntax.FindStringSubmatch(rest)
		if m == nil {
			return nil, fmt.Errorf("%q is not a range of versions, such as [1.2,2)", text)
		}
		next := interval{m[2], m[4], m[1] == "(", m[5] == ")"}
		if m[3] == "" {
			next.high = next.low
		}
		r, rest = append(r, next), rest[len(m[0]):]
	}
	return r, nil
}

func (r versionRange) contains(version string) bool {
	within := func(bound string, side int, open bool) bool {
		order := compareVersions(version, bound) * side
		return bound == "" || order > 0 || order == 0 && !open
	}
	return slices.ContainsFunc(r, func(i interval) bool { return within(i.low, 1, i.openBelow) && within(i.high, -1, i.openAbove) })
}
