package reflection

import (
	"bytes"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A Method or a Field keeps the bytes of its annotations, and parses them when it is first asked, with whatever
// ConstantPool its class has by then. So that pool must not change when the class is redefined. It stays that of the
// first class file, and grows by the constants that later files' annotations need.

// renumbered copies an attribute of a later version, in terms of that pool.
func (p *parts) renumbered(name string, body []byte) []byte {
	body = bytes.Clone(body)
	classfile.Renumber(name, body, p.lastingIndex)
	return body
}

func (p *parts) lastingIndex(i classfile.Index) classfile.Index {
	c, wanted := p.class, p.version.Pool().Literal(i)
	first := c.First.Pool()
	if wanted == nil {
		return 0
	}
	if bytes.Equal(first.Literal(i), wanted) {
		return i
	}
	for j := range first.Len() {
		if bytes.Equal(first.Literal(classfile.Index(j)), wanted) {
			return classfile.Index(j)
		}
	}
	for {
		head := c.Borrowed.Load()
		for b := head; b != nil; b = b.Next.Get() {
			if bytes.Equal(b.From.Get().Pool().Literal(b.Index), wanted) {
				return b.As
			}
		}
		added := arena.Make[object.BorrowedConstant](p.e.Heap().Arena(), &c.Loader.Get().Space)
		*added = object.BorrowedConstant{From: arena.PtrTo(p.version), Index: i, As: classfile.Index(first.Len()), Next: arena.PtrTo(head)}
		if head != nil {
			added.As = head.As + 1
		}
		if added.As == 0 { // the pool is full
			return 0
		}
		if atomic.CompareAndSwapUint32((*uint32)(&c.Borrowed), uint32(added.Next), uint32(arena.PtrTo(added))) {
			return added.As
		}
	}
}

// locateConstant finds an entry of that pool.
func locateConstant(c *object.Class, index int32) (*object.Version, int32) {
	for b := c.Borrowed.Load(); b != nil; b = b.Next.Get() {
		if int32(b.As) == index {
			return b.From.Get(), int32(b.Index)
		}
	}
	return &c.First, index
}
