package launcher

// The shells of Windows leave wildcards to the program, and java expands those in its program's arguments.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// bareWildcards tells for each argument of a command line of Windows whether it has a wildcard outside quotes.
func bareWildcards(line string) (bare []bool) {
	inArgument, quoted, backslashes := false, false, 0
	for _, c := range line {
		if !quoted && (c == ' ' || c == '\t') {
			inArgument, backslashes = false, 0
			continue
		}
		if !inArgument {
			inArgument, bare = true, append(bare, false)
		}
		if c == '"' && backslashes%2 == 0 {
			quoted = !quoted
		}
		if !quoted && (c == '*' || c == '?') {
			bare[len(bare)-1] = true
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
	}
	return bare
}

// expandWildcards takes the last arguments of a command line. A pattern that matches nothing stays.
func expandWildcards(args []string, line string) (expanded []string) {
	bare := bareWildcards(line)
	for i, arg := range args {
		var matches []string
		if at := len(bare) - len(args) + i; at > 0 && bare[at] { // earlier ones came from a file of arguments
			matches = matching(arg)
		}
		if matches == nil {
			matches = []string{arg}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

// matching ignores case, and knows wildcards only in a path's last name.
func matching(pattern string) (paths []string) {
	dir, name := filepath.Split(pattern)
	if name == "*.*" {
		name = "*"
	}
	name = strings.ReplaceAll(strings.ToLower(name), "[", "[[]")
	entries, _ := os.ReadDir(dir + ".") // then nothing matches
	for _, entry := range entries {
		if matches, _ := filepath.Match(name, strings.ToLower(entry.Name())); matches { // the pattern is well formed
			paths = append(paths, dir+entry.Name())
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(strings.ToUpper(a), strings.ToUpper(b)) }) // as the disk lists them
	return paths
}
