//go:build !linux && !darwin && !windows

package vmem

import (
	"errors"
	"math"
	"os"
)

// Reserve fails: this system is not supported.
func Reserve(_, _ uint64) (Mapping, error) { return Mapping{}, errors.ErrUnsupported }

// AddressLimit is not known on this platform.
func AddressLimit() uint64 { return math.MaxUint64 }

// ReserveAround fails: this system is not supported.
func ReserveAround(_, _, _, _ uint64) (Mapping, error) { return Mapping{}, errors.ErrUnsupported }

// ReserveAt fails: this system is not supported.
func ReserveAt(_, _, _, _ uint64) (Mapping, error) { return Mapping{}, errors.ErrUnsupported }

// Commit fails: this system is not supported.
func (Mapping) Commit() error { return errors.ErrUnsupported }

// Freeze fails: this system is not supported.
func (Mapping) Freeze() error { return errors.ErrUnsupported }

// Discard zeroes the pages.
func (m Mapping) Discard() { clear(m.Bytes()) }

// Evict is a hint that this platform ignores.
func Evict([]byte) {}

// PreferHugePages is a hint that this platform ignores.
func (Mapping) PreferHugePages() {}

// Unmap fails: this system is not supported.
func (Mapping) Unmap() error { return errors.ErrUnsupported }

// AvoidHugePages is a hint that this platform ignores.
func (Mapping) AvoidHugePages() {}

// PrepareForWrites is another.
func (Mapping) PrepareForWrites() {}

// MapFile fails: this system is not supported.
func (Mapping) MapFile(*os.File, int64) error { return errors.ErrUnsupported }

// MapWhole fails: this system is not supported.
func MapWhole(*os.File) ([]byte, error) { return nil, errors.ErrUnsupported }

// UnmapWhole fails: this system is not supported.
func UnmapWhole([]byte) error { return errors.ErrUnsupported }

// Code is memory for machine code.
type Code struct{}

// MapCode is not supported here.
func (Mapping) MapCode() (Code, error) { return Code{}, errors.ErrUnsupported }

// Write is not supported here.
func (Code) Write(uint64, []byte) error { return errors.ErrUnsupported }

// Load is not supported here.
func (Code) Load(*os.File, int64, uint64) error { return errors.ErrUnsupported }

// MakeAnonymous is not supported here.
func (Code) MakeAnonymous(uint64) error { return errors.ErrUnsupported }

// Close has nothing to release.
func (Code) Close() error { return nil }
