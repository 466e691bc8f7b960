// Package jimage reads a JDK's lib/modules, the image of its classes and resources.
//
//	header     magic, version, flags, resource count, table length, sizes of locations and strings
//	redirect   a perfect hash of full names, "/module/path": each int32 is a seed to hash
//	           again with (> 0), the complement of a row (< 0), or empty
//	offsets    for each row, where its location starts
//	locations  packed attributes: the parts of the name, and where the content lies
//	strings    NUL-terminated, in modified UTF-8
//	contents
//
// Integers are in the byte order of the image's platform; only little-endian images are read.
package jimage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unsafe"
)

const (
	magic          = 0xCAFEDADA
	version        = 1 << 16 // major 1, minor 0
	headerSize     = 28
	hashMultiplier = 0x01000193

	// Two pseudo-modules describe the image's own directories.
	modulesTree  = "modules"
	packagesTree = "packages"
)

// ErrDamaged is wrapped by the errors for an image that contradicts itself.
var ErrDamaged = errors.New("damaged JDK image")

// Image is a view of an image's bytes, as are the strings and contents that it
// returns. It is safe for concurrent use.
type Image struct {
	redirect, offsets, locations, strings, contents []byte
}

// Open reads the header of the image in data, and touches nothing else.
func Open(data []byte) (*Image, error) {
	if len(data) < headerSize || word(data, 0) != magic {
		return nil, errors.New("not a JDK image: wrong magic number")
	}
	if v := word(data, 1); v != version {
		return nil, fmt.Errorf("unsupported JDK image version %d.%d", v>>16, v&0xffff)
	}
	table, locations, texts := 4*uint64(word(data, 4)), uint64(word(data, 5)), uint64(word(data, 6))
	rest := data[headerSize:]
	if 2*table+locations+texts > uint64(len(rest)) {
		return nil, fmt.Errorf("%w: its index is cut short", ErrDamaged)
	}
	take := func(n uint64) (section []byte) {
		section, rest = rest[:n], rest[n:]
		return section
	}
	im := &Image{redirect: take(table), offsets: take(table), locations: take(locations), strings: take(texts)}
	im.contents = rest
	return im, nil
}

// word returns the ith 32-bit integer of b.
func word(b []byte, i uint32) uint32 { return binary.LittleEndian.Uint32(b[4*uint64(i):]) }

// Read returns the content of a resource, such as "java/lang/Object.class" in
// "java.base", and whether there is one. The caller must not change it.
func (im *Image) Read(module, path string) ([]byte, bool, error) {
	l, ok := im.find(module, path)
	if !ok {
		return nil, false, nil
	}
	content, err := im.content(&l)
	if err != nil {
		return nil, false, fmt.Errorf("reading /%s/%s: %w", module, path, err)
	}
	return content, true, nil
}

// ModuleOf returns the module that holds a package, such as "java/lang".
func (im *Image) ModuleOf(pkg string) (string, bool) {
	if pkg == "" || strings.Contains(pkg, ".") {
		return "", false
	}
	// The content is a pair of words for each module that has such a directory:
	// whether it holds only other directories, and the module's name.
	pairs, _, err := im.Read(packagesTree, strings.ReplaceAll(pkg, "/", "."))
	for ; err == nil && len(pairs) >= 8; pairs = pairs[8:] {
		if word(pairs, 0) == 0 {
			return im.text(uint64(word(pairs, 1))), true
		}
	}
	return "", false
}

// Entries yields the module and the path of every resource, in no particular order.
func (im *Image) Entries() iter.Seq2[string, string] {
	return func(yield func(module, path string) bool) {
		for row := range im.rows() {
			l := im.location(row)
			module := im.text(l[attrModule])
			if module == "" || module == modulesTree || module == packagesTree {
				continue
			}
			if parts := im.pathParts(&l); !yield(module, strings.Join(parts[:], "")) {
				return
			}
		}
	}
}

func (im *Image) rows() uint32 { return uint32(len(im.offsets) / 4) }

func (im *Image) find(module, path string) (location, bool) {
	rows := im.rows()
	if rows == 0 {
		return location{}, false
	}
	var row uint32
	switch redirect := word(im.redirect, hash(hashMultiplier, module, path)%rows); {
	case int32(redirect) < 0:
		row = ^redirect
	case redirect > 0:
		row = hash(redirect, module, path) % rows
	}
	if row >= rows {
		return location{}, false
	}
	// The hash is perfect only for names that are present.
	l := im.location(row)
	ok := im.text(l[attrModule]) == module
	for _, part := range im.pathParts(&l) {
		if ok {
			path, ok = strings.CutPrefix(path, part)
		}
	}
	return l, ok && path == ""
}

func hash(seed uint32, module, path string) uint32 {
	for _, part := range [...]string{"/", module, "/", path} {
		for i := range len(part) {
			seed = seed*hashMultiplier ^ uint32(part[i])
		}
	}
	return seed & 0x7fffffff
}

// The attributes of a location. The first four are offsets of strings.
const (
	attrModule = iota + 1
	attrParent
	attrBase
	attrExtension
	attrOffset
	attrCompressedSize // 0 if the content is stored plain
	attrSize
	attrCount
)

type location [attrCount]uint64

// attributes yields a row's attributes: each is a byte with its kind and length,
// then a big-endian value. Damaged ones end the list.
func (im *Image) attributes(row uint32) iter.Seq2[byte, []byte] {
	return func(yield func(kind byte, digits []byte) bool) {
		b := im.locations[min(uint64(word(im.offsets, row)), uint64(len(im.locations))):]
		for len(b) > 0 {
			kind, length := b[0]>>3, int(b[0]&7)+1
			if kind == 0 || kind >= attrCount || length >= len(b) || !yield(kind, b[1:1+length]) {
				return
			}
			b = b[1+length:]
		}
	}
}

func (im *Image) location(row uint32) (l location) {
	for kind, digits := range im.attributes(row) {
		for _, digit := range digits {
			l[kind] = l[kind]<<8 | uint64(digit)
		}
	}
	return l
}

// pathParts returns the strings that spell a location's path when joined.
func (im *Image) pathParts(l *location) [5]string {
	parts := [5]string{0: im.text(l[attrParent]), 2: im.text(l[attrBase]), 4: im.text(l[attrExtension])}
	if parts[0] != "" {
		parts[1] = "/"
	}
	if parts[4] != "" {
		parts[3] = "."
	}
	return parts
}

func (im *Image) text(offset uint64) string {
	b := im.strings[min(offset, uint64(len(im.strings))):]
	return unsafe.String(unsafe.SliceData(b), max(bytes.IndexByte(b, 0), 0))
}
