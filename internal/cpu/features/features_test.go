package features

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestEveryFeatureThatGeneratorsAskForIsListed(t *testing.T) {
	kind := cmp.Or(map[string]string{"arm64": "ARM64"}[runtime.GOARCH], "X86")
	asks, found := regexp.MustCompile(`cpu\.`+kind+`\.Has(\w+)`), 0
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range asks.FindAllStringSubmatch(string(source), -1) {
			found++
			if !slices.ContainsFunc(usedFeatures(), func(f feature) bool { return f.name == match[1] }) {
				t.Errorf("%s asks for %s", path, match[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if found == 0 {
		t.Error("no generator asks for a feature")
	}
}
