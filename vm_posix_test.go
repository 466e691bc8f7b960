//go:build (linux || darwin) && (amd64 || arm64)

package bromo_test

import (
	"io/fs"
	"os"
	"testing"
)

func letOthersWrite(t *testing.T, path string) { check(t, os.Chmod(path, 0o620)) }

func checkPrivate(t *testing.T, path string) {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	equal(t, info.Mode(), fs.FileMode(0o600))
}

// What the tests of the sandbox need of a system.
const (
	otherTempDir              = "/var/tmp" // a confined VM's own hides /tmp
	scriptSuffix, scriptStart = "", "#!/bin/sh\n"
	inputReader               = "cat"
)
