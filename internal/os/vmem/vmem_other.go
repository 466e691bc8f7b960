//go:build !linux

package vmem

import (
	"errors"
	"math"
	"os"
)

// Reserve fails: only Linux is supported.
func Reserve(_, _ uint64) (Mapping, error) { return Mapping{}, errors.ErrUnsupported }

// AddressLimit is not known on this platform.
func AddressLimit() uint64 { return math.MaxUint64 }

// ReserveAround fails: only Linux is supported.
func ReserveAround(_, _, _, _ uint64) (Mapping, error) { return Mapping{}, errors.ErrUnsupported }

// Commit fails: only Linux is supported.
func (Mapping) Commit() error { return errors.ErrUnsupported }

// Freeze fails: only Linux is supported.
func (Mapping) Freeze() error { return errors.ErrUnsupported }

// Discard zeroes the pages.
func (m Mapping) Discard() { clear(m.Bytes()) }

// Evict is a hint that this platform ignores.
func Evict([]byte) {}

// PreferHugePages is a hint that this platform ignores.
func (Mapping) PreferHugePages() {}

// Unmap fails: only Linux is supported.
func (Mapping) Unmap() error { return errors.ErrUnsupported }

// MapCode fails: only Linux is supported.
func (Mapping) MapCode() (Mapping, error) { return Mapping{}, errors.ErrUnsupported }

// AvoidHugePages is a hint that this platform ignores.
func (Mapping) AvoidHugePages() {}

// MapFile fails: only Linux is supported.
func (Mapping) MapFile(*os.File, int64, bool) error { return errors.ErrUnsupported }

// MapWhole fails: only Linux is supported.
func MapWhole(*os.File) ([]byte, error) { return nil, errors.ErrUnsupported }

// UnmapWhole fails: only Linux is supported.
func UnmapWhole([]byte) error { return errors.ErrUnsupported }
