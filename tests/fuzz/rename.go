package fuzz

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
)

var ownClass, ownInDescriptor = regexp.MustCompile(`^[PIABCD]$`), regexp.MustCompile(`L([PIABCD]);`)

// Numbered gives the program of a seed with that number after the name of each class, so that programs can share a loader.
func Numbered(seed uint64) []Class {
	classes := Generate(seed)
	for i, c := range classes {
		classes[i] = Class{fmt.Sprint(c.Name, seed), renamed(c.Bytes, fmt.Sprint(seed))}
	}
	return classes
}

// renamed rewrites the constant pool. A class gets a new entry for its name, since "I" is a descriptor too.
func renamed(file []byte, suffix string) []byte {
	const countAt, poolAt = 8, 10
	u2 := func(b []byte) int { return int(binary.BigEndian.Uint16(b)) }
	text := func(s []byte) []byte { return slices.Concat([]byte{byte(classfile.TagUTF8)}, classgen.U2(len(s)), s) }
	entries, rest := make([][]byte, u2(file[countAt:])), file[poolAt:]
	for i := 1; i < len(entries); i++ {
		switch classfile.Tag(rest[0]) {
		case classfile.TagUTF8:
			end := 3 + u2(rest[1:])
			entries[i], rest = text(ownInDescriptor.ReplaceAll(rest[3:end], []byte("L${1}"+suffix+";"))), rest[end:]
		case classfile.TagClass, classfile.TagString:
			entries[i], rest = rest[:3], rest[3:]
		case classfile.TagLong, classfile.TagDouble:
			entries[i], rest = rest[:9], rest[9:]
			i++
		default:
			entries[i], rest = rest[:5], rest[5:]
		}
	}
	for _, entry := range entries {
		if entry != nil && classfile.Tag(entry[0]) == classfile.TagClass {
			if name := entries[u2(entry[1:])][3:]; ownClass.Match(name) {
				copy(entry[1:], classgen.U2(len(entries)))
				entries = append(entries, text(append(slices.Clone(name), suffix...)))
			}
		}
	}
	return slices.Concat(file[:countAt], classgen.U2(len(entries)), slices.Concat(entries...), rest)
}
