package get

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/tools/bind"
)

// constructorFile has an underscore, which the file of no class has.
const constructorFile = "bromo_vm.go"

const constructorSource = bind.Header + `
package %s

//go:generate go tool bromoctl %s

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"sync"

	"github.com/bromovm/bromo"
)

// If this file is missing, run go generate.
//
//go:embed %s
var bundleData []byte

var openBundle = sync.OnceValues(func() (*bromo.Bundle, error) { return bromo.OpenBundle(bundleData) })

// VMConfig describes a VM with the libraries and the part of a JDK that they need, all of which this package holds. It keeps
// a cache in the user's cache folder, if there is one, which makes later starts quick.
func VMConfig() (config bromo.Config, err error) {
	if dir, err := os.UserCacheDir(); err == nil {
		config.CacheDir = filepath.Join(dir, "bromo", "snapshots")
	}
	config.Bundle, err = openBundle()
	return config, err
}

// NewVM starts a VM with [VMConfig]. Close it when it is no longer needed.
func NewVM(ctx context.Context) (*bromo.VM, error) {
	config, err := VMConfig()
	if err != nil {
		return nil, err
	}
	return bromo.New(ctx, config)
}
`

var plainWord = regexp.MustCompile(`^[\w.,:*=/+\[\]()-]+$`)

func constructor(pkg, bundleName string, arguments []string) []byte {
	var words []string
	for _, word := range arguments {
		if !plainWord.MatchString(word) {
			word = strings.ReplaceAll(strconv.Quote(word), "$", "${DOLLAR}")
		}
		words = append(words, word)
	}
	return fmt.Appendf(nil, constructorSource, pkg, strings.Join(words, " "), bundleName)
}
