//go:build !linux

package vmem

import "errors"

// MakeCodeAnonymous is documented for Linux.
func (Mapping) MakeCodeAnonymous(Mapping, uint64) error { return errors.ErrUnsupported }
