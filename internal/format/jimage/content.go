package jimage

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/bromovm/bromo/internal/format/zlib"
)

// Compressed content starts with a header:
//
//	0   magic            4  compressed size    12  plain size
//	20  method's name    24 method's options   28  whether this is the last layer
const (
	compressedMagic      = 0xCAFEFAFA
	compressedMethodWord = 5
	compressedHeaderSize = 29

	// maxDeflateRatio is the most that deflate can shrink anything. It refuses a
	// false size before memory is spent on it.
	maxDeflateRatio = 1032
)

// stored is a location's content as it lies in the image.
func (im *Image) stored(l *location) ([]byte, error) {
	start, size := l[attrOffset], l[attrSize]
	if l[attrCompressedSize] != 0 {
		size = l[attrCompressedSize]
	}
	if total := uint64(len(im.contents)); start > total || size > total-start {
		return nil, fmt.Errorf("%w: the content lies past its end", ErrDamaged)
	}
	return im.contents[start : start+size : start+size], nil
}

func (im *Image) content(l *location) ([]byte, error) {
	stored, err := im.stored(l)
	if err != nil || l[attrCompressedSize] == 0 {
		return stored, err
	}
	return im.expand(stored, l[attrSize])
}

func (im *Image) expand(stored []byte, size uint64) ([]byte, error) {
	if len(stored) < compressedHeaderSize || word(stored, 0) != compressedMagic {
		return nil, fmt.Errorf("%w: no compression header", ErrDamaged)
	}
	if method := im.text(uint64(word(stored, compressedMethodWord))); method != "zip" {
		return nil, fmt.Errorf("compression %q is not supported; link the image with --compress=zip-6 or none", method)
	}
	if size != binary.LittleEndian.Uint64(stored[12:]) || size > maxDeflateRatio*uint64(len(stored)) {
		return nil, fmt.Errorf("%w: impossible size %d", ErrDamaged, size)
	}
	plain := make([]byte, size)
	var inflater zlib.Inflater
	inflater.Reset(false)
	progress, err := inflater.Inflate(stored[compressedHeaderSize:], plain)
	if err == nil && progress.Produced < len(plain) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return plain, nil
}
