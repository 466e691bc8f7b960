package arena

import "iter"

// Table maps strings to 32-bit values, by open addressing, inside the range. The zero Table is empty.
// It does no locking, and nothing is ever removed: it goes when its Space does.
type Table[V ~uint32] struct {
	entries Span[tableEntry[V]]
	count   uint32
}

type tableEntry[V ~uint32] struct {
	key   Text
	hash  uint32 // never zero in a used entry
	value V
}

// Hash is FNV-1a, made nonzero. It has no seed, so that tables stay valid in a snapshot.
func Hash(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * 16777619
	}
	return h | 1<<31
}

func (t *Table[V]) find(key string, hash uint32) *tableEntry[V] {
	entries := t.entries.Get()
	for i := hash; ; i++ {
		e := &entries[i&uint32(len(entries)-1)]
		if e.hash == 0 || e.hash == hash && e.key.String() == key {
			return e
		}
	}
}

// Get returns the value of key, or zero.
func (t *Table[V]) Get(key string) V {
	if t.count == 0 {
		return 0
	}
	return t.find(key, Hash(key)).value
}

// Put sets the value of key, which it copies.
func (t *Table[V]) Put(a *Arena, s *Space, key string, value V) {
	if t.count*3 >= t.entries.Len*2 {
		old := t.entries.Get()
		t.entries = SpanOf(MakeSlice[tableEntry[V]](a, s, max(8, 4*len(old))))
		for i := range old {
			if e := &old[i]; e.hash != 0 {
				*t.find(e.key.String(), e.hash) = *e
			}
		}
	}
	hash := Hash(key)
	e := t.find(key, hash)
	if e.hash == 0 {
		e.key, e.hash = a.CopyText(s, key), hash
		t.count++
	}
	e.value = value
}

// All yields every key and value, in no particular order.
func (t *Table[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		entries := t.entries.Get()
		for i := range entries {
			if e := &entries[i]; e.hash != 0 && !yield(e.key.String(), e.value) {
				return
			}
		}
	}
}
