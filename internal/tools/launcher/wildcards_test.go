package launcher

import (
	"os"
	"slices"
	"testing"
)

func TestOnlyBareWildcardsAreExpanded(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"A.txt", "b.TXT", "[c].txt", "plain"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for line, c := range map[string]struct{ args, want []string }{
		`bromo -cp lib\* Main ?.txt`:        {[]string{"?.txt"}, []string{"A.txt", "b.TXT"}},
		`"a b\bromo" Main "*.txt"  [c].*`:   {[]string{"*.txt", "[c].*"}, []string{"*.txt", "[c].txt"}},
		`bromo Main "a\" *" "b\\" *.none *`: {[]string{`a" *`, `b\`, "*.none", "*"}, []string{`a" *`, `b\`, "*.none", "A.txt", "b.TXT", "plain", "[c].txt"}},
		``:                                  {[]string{"*"}, []string{"*"}},
	} {
		if got := expandWildcards(c.args, line); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", line, got, c.want)
		}
	}
}
