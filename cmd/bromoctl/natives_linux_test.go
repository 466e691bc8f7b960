package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestNatives(t *testing.T) {
	home := javatest.Home(t)
	for _, test := range []struct {
		args  []string
		fails bool
		lines []string
	}{
		{nil, false, []string{`java\.base +[1-9]\d+ +[1-9]\d+`, `jdk\.crypto\.cryptoki +0 +[1-9]\d*`}},
		{[]string{"java.base"}, false, []string{`bound +java/lang/Object\.notify\(\)V`, `unbound +jdk/internal/misc/Unsafe\.writeback0\(J\)V: persistent memory.*`}},
		{[]string{"java.bass"}, true, []string{`Error: the JDK has no module "java\.bass"`}},
		{[]string{"--jdk", t.TempDir()}, true, []string{`Error: .*JDK.*`}},
	} {
		var out strings.Builder
		root := newRoot()
		root.SetOut(&out)
		root.SetErr(&out)
		root.SetArgs(append([]string{"natives", "--jdk", home}, test.args...))
		if err := root.Execute(); (err != nil) != test.fails {
			t.Errorf("%v: error %v", test.args, err)
		}
		for _, line := range test.lines {
			if !regexp.MustCompile("(?m)^" + line + "$").MatchString(out.String()) {
				t.Errorf("%v: no line matches %s in:\n%.1000s", test.args, line, &out)
			}
		}
	}
}
