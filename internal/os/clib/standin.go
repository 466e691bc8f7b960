package clib

// Many JNI libraries are linked against libjvm.so, for JNI_GetCreatedJavaVMs or out of habit. The loader takes a library
// that it has already for any that has the same name inside, so a few hundred bytes with that name satisfy them:
//
//	| header | 3 segments | dynamic section | symbols | hash table | version | each symbol's version | names |
//
// It has no code. Its symbols are absolute, and so can stand for any address.

import (
	"encoding/binary"
	"maps"
	"os"
	"slices"
)

type symbol struct {
	Name        uint32
	Info, Other uint8
	Section     uint16
	Value, Size uint64
}

// versionDefinition is a Verdef, followed by its one Verdaux.
type versionDefinition struct {
	Format, Flags, Index, Count uint16
	Hash, NameAt, _             uint32
	Name, _                     uint32
}

func elfHash(name string) (hash uint32) {
	for _, c := range []byte(name) {
		hash = hash<<4 + uint32(c)
		hash = (hash ^ hash>>24&0xf0) & 0x0fffffff
	}
	return hash
}

// StandIn builds a library whose functions, which all have one version, lie at the given addresses.
func StandIn(machine uint16, name, version string, functions map[string]uintptr) []byte {
	const sharedObject, load, dynamic, stack, readWrite = 3, 1, 2, 0x6474e551, 6
	const globalFunction, absolute = 0x12, 0xfff1
	const hashTag, namesTag, symbolsTag, namesSizeTag, symbolSizeTag, ownNameTag = 4, 5, 6, 10, 11, 14
	const versionsTag, definitionsTag, versionIndex, definitionSize = 0x6ffffff0, 0x6ffffffc, 2, 20

	names, symbols := "\x00"+name+"\x00"+version+"\x00", []symbol{{}}
	definition := versionDefinition{Format: 1, Index: versionIndex, Count: 1, Hash: elfHash(version), NameAt: definitionSize, Name: uint32(len(name) + 2)}
	versions := slices.Repeat([]uint16{versionIndex}, 1+len(functions))
	chain := []uint32{0} // of the one bucket, from the last symbol to the first
	for i, function := range slices.Sorted(maps.Keys(functions)) {
		symbols = append(symbols, symbol{Name: uint32(len(names)), Info: globalFunction, Section: absolute, Value: uint64(functions[function])})
		names, chain = names+function+"\x00", append(chain, uint32(i))
	}
	hash := slices.Concat([]uint32{1, uint32(len(chain)), uint32(len(functions))}, chain)

	var segments [3]segment
	var tags [9][2]uint64
	sizeOf := func(part any) uint64 { return uint64(binary.Size(part)) }
	tagsAt := sizeOf(header{}) + sizeOf(segments)
	symbolsAt := tagsAt + sizeOf(tags)
	hashAt := symbolsAt + sizeOf(symbols)
	definitionAt := hashAt + sizeOf(hash)
	versionsAt := definitionAt + sizeOf(definition)
	namesAt := versionsAt + sizeOf(versions)
	size := namesAt + uint64(len(names))
	tags = [...][2]uint64{{ownNameTag, 1}, {hashTag, hashAt}, {symbolsTag, symbolsAt}, {symbolSizeTag, sizeOf(symbol{})},
		{namesTag, namesAt}, {namesSizeTag, uint64(len(names))}, {definitionsTag, definitionAt}, {versionsTag, versionsAt}, {}}
	segments = [...]segment{
		{Type: load, Flags: readWrite, FileSize: size, MemorySize: size, Alignment: uint64(os.Getpagesize())},
		{Type: dynamic, Flags: readWrite, Offset: tagsAt, Address: tagsAt, FileSize: sizeOf(tags), MemorySize: sizeOf(tags), Alignment: 8},
		{Type: stack, Flags: readWrite}, // or the loader would make every stack executable
	}
	h := header{Magic: [4]byte([]byte(elfMagic)), Class: elf64, Order: littleEndian, FormatVersion: 1, Type: sharedObject, Machine: machine, Version: 1,
		Segments: sizeOf(header{}), Size: uint16(sizeOf(header{})), SegmentSize: uint16(sizeOf(segment{})), Count: uint16(len(segments))}

	var file []byte
	for _, part := range []any{h, segments, tags, symbols, hash, definition, versions, []byte(names)} {
		file, _ = binary.Append(file, binary.LittleEndian, part) // all have a fixed size
	}
	return file
}
