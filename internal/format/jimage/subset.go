package jimage

// A subset keeps the index's shape, so that the perfect hash and the strings still hold. A row that goes points at
// location 0, which is empty in every image. A location that stays gets its new offset and size in the bytes of the old
// ones, where they fit because neither grows. The lists that stand for directories lose the items that went.

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// Subset returns the bytes of an image that has only some of the modules of the image in data, and only some of
// their resources. keepResource is asked about a path within a module that is kept.
func Subset(data []byte, keep func(module string) bool, keepResource func(module, path string) bool) ([]byte, error) {
	im, err := Open(data)
	if err != nil {
		return nil, err
	}
	rows, contents := make([]uint32, im.rows()), make([][]byte, im.rows())
	for row := range rows {
		rows[row] = uint32(row)
	}
	slices.SortFunc(rows, func(a, b uint32) int { return cmp.Compare(im.location(a)[attrOffset], im.location(b)[attrOffset]) })

	gone := map[uint32]bool{} // by where the location starts
	for _, row := range rows {
		l := im.location(row)
		if contents[row], err = im.stored(&l); err != nil {
			return nil, err
		}
		switch module := im.text(l[attrModule]); module {
		case "":
		case modulesTree:
			parts := im.pathParts(&l)
			owner, _, _ := strings.Cut(strings.Join(parts[:], ""), "/")
			gone[word(im.offsets, row)] = !keep(owner)
		case packagesTree:
			contents[row] = filter(contents[row], 8, func(pair []byte) bool { return keep(im.text(uint64(word(pair, 1)))) })
			gone[word(im.offsets, row)] = len(contents[row]) == 0
		default:
			parts := im.pathParts(&l)
			gone[word(im.offsets, row)] = !keep(module) || !keepResource(module, strings.Join(parts[:], ""))
		}
	}

	index := slices.Clone(data[:len(data)-len(im.contents)])
	subset, _ := Open(index) // as data was
	var kept []byte
	for _, row := range rows {
		l, content := im.location(row), contents[row]
		if gone[word(im.offsets, row)] {
			binary.LittleEndian.PutUint32(subset.offsets[4*row:], 0)
			continue
		}
		if module := im.text(l[attrModule]); module == "" || module == modulesTree { // the root of one of the trees, or a folder
			content = filter(content, 4, func(item []byte) bool { return !gone[word(item, 0)] })
		}
		if uint64(len(kept)) > l[attrOffset] {
			return nil, fmt.Errorf("%w: contents overlap", ErrDamaged)
		}
		if subset.set(row, attrOffset, uint64(len(kept))); l[attrCompressedSize] == 0 {
			subset.set(row, attrSize, uint64(len(content)))
		}
		kept = append(kept, content...)
	}
	return append(index, kept...), nil
}

func filter(list []byte, itemSize int, keep func(item []byte) bool) (kept []byte) {
	for item := range slices.Chunk(list, itemSize) {
		if len(item) == itemSize && keep(item) {
			kept = append(kept, item...)
		}
	}
	return kept
}

// set lowers an attribute of a location.
func (im *Image) set(row uint32, kind byte, value uint64) {
	for k, digits := range im.attributes(row) {
		for i := range digits {
			if k == kind {
				digits[i] = byte(value >> (8 * (len(digits) - 1 - i)))
			}
		}
	}
}
