package heap

// The interned strings are a hash table in the range, probed linearly. A scavenge holds its young entries
// strongly; a full collection builds it anew without the strings that nothing else refers to.

import (
	"bytes"
	"hash/crc32"
	"math/bits"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

type stringTable struct {
	space   arena.Space
	entries arena.Span[stringEntry]
	count   uint32
}

type stringEntry struct {
	hash uint32
	ref  object.Ref
}

const smallestStringTable = 4096

// Interned returns the interned string with that storage and coding, or null.
func (h *Heap) Interned(data []byte, coder int8) object.Object {
	return h.intern(data, coder, 0)
}

// Intern returns the interned string that equals s, which becomes it if there is none.
func (h *Heap) Intern(s object.Object) object.Object {
	data, coder := s.StringBytes()
	return h.intern(data, coder, s.Ref())
}

func (h *Heap) intern(data []byte, coder int8, candidate object.Ref) object.Object {
	hash := crc32.ChecksumIEEE(data)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.strings.count*3 >= h.strings.entries.Len*2 {
		h.rehashStrings(func(*object.Ref) bool { return true })
	}
	entries := h.strings.entries.Get()
	mask := uint32(len(entries) - 1)
	for i := hash & mask; entries[i].ref != 0; i = (i + 1) & mask {
		if s := entries[i].ref.In(h.base); entries[i].hash == hash {
			if other, otherCoder := s.StringBytes(); coder == otherCoder && bytes.Equal(data, other) {
				return s
			}
		}
	}
	if candidate != 0 {
		h.addString(stringEntry{hash, candidate})
	}
	return candidate.In(h.base)
}

func (h *Heap) addString(e stringEntry) {
	entries := h.strings.entries.Get()
	mask := uint32(len(entries) - 1)
	i := e.hash & mask
	for entries[i].ref != 0 {
		i = (i + 1) & mask
	}
	entries[i] = e
	h.strings.count++
	if e.ref.IsYoung() {
		h.youngStrings = append(h.youngStrings, i)
	}
}

// rehashStrings rebuilds the table, at most half full, from the entries that keep accepts and may change.
func (h *Heap) rehashStrings(keep func(*object.Ref) bool) {
	var kept []stringEntry
	entries := h.strings.entries.Get()
	for _, e := range entries {
		if e.ref != 0 && keep(&e.ref) {
			kept = append(kept, e)
		}
	}
	if size := max(1<<bits.Len(uint(2*len(kept))), smallestStringTable); size > len(entries) {
		var space arena.Space
		entries = arena.MakeSlice[stringEntry](h.arena, &space, size)
		h.arena.Free(h.strings.space)
		h.strings.space, h.strings.entries = space, arena.SpanOf(entries)
	}
	clear(entries)
	h.strings.count, h.youngStrings = 0, h.youngStrings[:0]
	for _, e := range kept {
		h.addString(e)
	}
}
