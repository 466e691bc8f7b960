//go:build !linux && !darwin && !windows

package private

import (
	"errors"
	"io/fs"
	"os"
)

func createInMemory() (*os.File, error) { return nil, errors.ErrUnsupported }

// Touched can only go by the time of modification.
func Touched(_ string, info fs.FileInfo) int64 { return info.ModTime().UnixNano() }
