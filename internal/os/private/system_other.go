//go:build !linux && !darwin

package private

import (
	"errors"
	"io/fs"
	"os"
)

func createInMemory() (*os.File, error) { return nil, errors.ErrUnsupported }

// Touched can only go by the time of modification.
func Touched(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }
