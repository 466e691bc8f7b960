package jdbc

import (
	"cmp"
	"context"
	"database/sql/driver"
	"io"

	"github.com/bromovm/bromo"
)

// Batches start small, so that the first row comes soon, and end early if their values are large.
const (
	firstBatch   = 8
	largestBatch = 512
	batchBytes   = 1 << 20
)

type rows struct {
	ctx     context.Context
	s       *statement
	object  *bromo.Object // nil if the statement gave no rows
	columns []column

	batchSize int
	batch     []driver.Value // row after row
	next      int
	exhausted bool
	err       error // comes after the batch
}

func (r *rows) Next(dest []driver.Value) error {
	if r.next == len(r.batch) && !r.exhausted && r.err == nil {
		r.batch, r.next = r.batch[:0], 0
		r.err = r.s.c.do(r.ctx, r.s.object, r.fetch)
	}
	if r.next == len(r.batch) {
		return cmp.Or(r.err, io.EOF)
	}
	r.next += copy(dest, r.batch[r.next:r.next+len(r.columns)])
	return nil
}

func (r *rows) fetch(j *java) {
	c, size := r.s.c, 0
	for n := 0; n < r.batchSize && size < batchBytes; n++ {
		var more bool
		if more, j.err = c.getters.next(j.ctx, r.object); !more {
			r.exhausted = true
			return
		}
		start := len(r.batch)
		for i := range r.columns {
			value := c.read(j, r.object, int32(i+1), r.columns[i].class)
			if j.err != nil {
				r.batch = r.batch[:start]
				return
			}
			r.batch = append(r.batch, value)
			switch v := value.(type) {
			case string:
				size += len(v)
			case []byte:
				size += len(v)
			}
		}
	}
	r.batchSize = min(4*r.batchSize, largestBatch)
}

func (r *rows) Close() error {
	if r.object == nil {
		return nil
	}
	return r.s.c.close(r.object)
}
