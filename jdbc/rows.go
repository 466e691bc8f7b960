package jdbc

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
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
	ctx           context.Context
	s             *statement
	run           *bromo.Object // the JDBC statement
	object        *bromo.Object // nil if it gave no rows
	following     *bromo.Object // the next result, once it was asked for
	ownsStatement bool
	columns       []column

	batchSize int
	batch     []driver.Value // row after row
	next      int
	exhausted bool
	err       error // comes after the batch
}

func (r *rows) Next(dest []driver.Value) error {
	if r.next == len(r.batch) && !r.exhausted && r.err == nil {
		r.batch, r.next = r.batch[:0], 0
		r.err = r.s.c.do(r.ctx, r.run, r.fetch)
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

// open starts on a result, or on none.
func (r *rows) open(j *java, result *bromo.Object) {
	r.object, r.columns, r.exhausted = result, nil, result == nil
	r.batchSize, r.batch, r.next = firstBatch, nil, 0
	if result != nil {
		r.columns = r.s.c.describeColumns(j, result)
	}
}

// nextResult passes over the counts of updates, and returns the next result that has rows, or nil.
func nextResult(j *java, statement *bromo.Object, hasRows bool) *bromo.Object {
	for !hasRows && j.err == nil {
		if call[int32](j, statement, "getUpdateCount") < 0 {
			return nil
		}
		hasRows = call[bool](j, statement, "getMoreResults")
	}
	return j.object(statement, "getResultSet")
}

// HasNextResultSet is asked at the end of each result. A failure counts as one more, for NextResultSet to report.
func (r *rows) HasNextResultSet() bool {
	if r.object != nil && r.err == nil {
		r.err = r.s.c.do(r.ctx, r.run, func(j *java) {
			r.following = nextResult(j, r.run, call[bool](j, r.run, "getMoreResults"))
		})
		r.object = nil // which that has closed
	}
	return r.following != nil || r.err != nil
}

func (r *rows) NextResultSet() error {
	if !r.HasNextResultSet() {
		return io.EOF
	}
	if r.err != nil {
		return r.err
	}
	return r.s.c.do(r.ctx, r.run, func(j *java) {
		r.open(j, r.following)
		r.following = nil
	})
}

func (r *rows) Close() error {
	err := r.s.c.close(cmp.Or(r.object, r.following))
	if r.ownsStatement {
		err = errors.Join(err, r.s.Close())
	}
	return err
}
