// Package near suggests what a name that does not exist may have meant.
package near

import (
	"cmp"
	"slices"
	"strings"
)

// Hint is a sentence, after a space, that lists the few names nearest to one that was typed. It is empty if none is near.
func Hint(typed string, names []string) string {
	const most = 5
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		// People leave out packages and outer classes.
		d := min(distance(typed, name), distance(typed, name[strings.LastIndexAny(name, ".$")+1:]))
		if _, seen := distances[name]; !seen && d <= 1+len(typed)/4 {
			distances[name], near = d, append(near, name)
		}
	}
	if near == nil {
		return ""
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], shared(typed, b)-shared(typed, a), cmp.Compare(a, b))
	})
	return " Near names: " + strings.Join(near[:min(len(near), most)], ", ")
}

// shared is the length of the start that two names have in common.
func shared(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// distance is Levenshtein's, without regard to case.
func distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
