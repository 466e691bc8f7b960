package desktop

import (
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// table holds Go values under numbers that Java keeps where it would keep a C pointer.
type table[T any] struct {
	mu     sync.Mutex
	last   int64
	values map[int64]*T
}

func (t *table[T]) add(v *T) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values == nil {
		t.values = map[int64]*T{}
	}
	t.last++
	t.values[t.last] = v
	return t.last
}

func (t *table[T]) get(number int64) (*T, error) {
	t.mu.Lock()
	v := t.values[number]
	t.mu.Unlock()
	if v == nil {
		return nil, throw.New(throw.IllegalState, "the native peer has been disposed")
	}
	return v, nil
}

func (t *table[T]) with(number int64, use func(*T)) error {
	v, err := t.get(number)
	if err == nil {
		use(v)
	}
	return err
}

func (t *table[T]) remove(number int64) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	v := t.values[number]
	delete(t.values, number)
	return v
}

// keep has snapshots carry the exported fields of the values. The rest must be made again from those.
func (t *table[T]) keep(r *binding.Registry) {
	binding.Keep(r, func() map[int64]*T { return t.values }, func(_ *binding.Env, values map[int64]*T) {
		t.values = values
		for number := range values {
			t.last = max(t.last, number)
		}
	})
}

// cache remembers a few results, and forgets them all when it is full.
type cache[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// get calls compute, which must not wait, if the key is new. It gives the key to keep, which may be a copy.
func (c *cache[K, V]) get(key K, compute func() (K, V)) V {
	const capacity = 64
	c.mu.Lock()
	defer c.mu.Unlock()
	v, known := c.values[key]
	if !known {
		if c.values == nil || len(c.values) == capacity {
			c.values = map[K]V{}
		}
		key, v = compute()
		c.values[key] = v
	}
	return v
}
