package jdbc

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/bromovm/bromo"
)

type result struct {
	product    product
	count, key int64
	hasKey     bool
	uncounted  bool // the driver has not said how many rows a batch changed
}

func (r *result) RowsAffected() (int64, error) {
	if r.uncounted {
		return 0, errors.New("jdbc: the driver does not count the rows of a batch")
	}
	return r.count, nil
}

func (r *result) LastInsertId() (int64, error) {
	switch {
	case r.hasKey:
		return r.key, nil
	case r.product == postgres:
		return 0, errors.New("jdbc: PostgreSQL reports no generated key: use QueryRow with RETURNING")
	default:
		return 0, errors.New("jdbc: the statement generated no integer key")
	}
}

// drain goes through all of a statement's results, since a later one may be a failure.
func (r *result) drain(j *java, statement *bromo.Object, hasRows bool) {
	for j.err == nil {
		if hasRows {
			r.drainRows(j, statement)
		} else if count := call[int32](j, statement, "getUpdateCount"); count >= 0 {
			r.count += int64(count)
		} else {
			return
		}
		hasRows = call[bool](j, statement, "getMoreResults")
	}
}

// drainRows counts the rows of an INSERT ... RETURNING, as PostgreSQL itself does for any statement.
func (r *result) drainRows(j *java, statement *bromo.Object) {
	if r.product != postgres && r.product != sqlite {
		return
	}
	for rows := j.object(statement, "getResultSet"); call[bool](j, rows, "next"); {
		r.count++
	}
}

// readKey takes the last value of the identity column. A driver may return others beside it, or give a function's
// result, which belongs to no table.
func (r *result) readKey(j *java, statement *bromo.Object) {
	count := call[int32](j, statement, "getUpdateCount")
	if count == 0 || count > 1 && r.product == derby { // it would give the key of an earlier statement
		return
	}
	j.optional(func() {
		keys := j.object(statement, "getGeneratedKeys")
		defer j.close(keys)
		if keys == nil {
			return
		}
		at := keyColumn(j, j.object(keys, "getMetaData"))
		for at != 0 && call[bool](j, keys, "next") {
			r.key = call[int64](j, keys, "getLong", at)
			r.hasKey = !call[bool](j, keys, "wasNull") && j.err == nil
		}
	})
}

func keyColumn(j *java, metadata *bromo.Object) int32 {
	columns := call[int32](j, metadata, "getColumnCount")
	if columns == 1 && call[string](j, metadata, "getTableName", 1) == "" {
		return 1
	}
	for at := int32(1); at <= columns; at++ {
		if call[bool](j, metadata, "isAutoIncrement", at) {
			return at
		}
	}
	return 0
}

// Batch, as the only argument of Exec, runs the statement once for each of its rows of arguments, in few trips to the
// database. Outside a transaction, either all rows are stored or none.
//
//	db.ExecContext(ctx, "INSERT INTO volcano VALUES (?, ?)", jdbc.Batch{{"Bromo", 2329}, {"Semeru", 3676}})
type Batch [][]any

func (s *statement) execBatch(ctx context.Context, batch Batch) (_ driver.Result, err error) {
	c := s.c
	prepared, err := s.prepare(ctx, plain)
	if err != nil {
		return nil, err
	}
	if c.tx == nil {
		var tx driver.Tx
		if tx, err = c.BeginTx(ctx, driver.TxOptions{}); err != nil {
			return nil, err
		}
		defer func() {
			if err == nil {
				err = tx.Commit()
			} else {
				_ = tx.Rollback() // the first error is the one that tells
			}
		}()
	}
	r := &result{product: c.product}
	return r, c.do(ctx, prepared, func(j *java) {
		c.police(j, prepared)
		call[any](j, prepared, "clearBatch") // of a run that failed
		for i, row := range batch {
			if j.err != nil {
				return
			}
			args, err := batchRow(row)
			if err != nil {
				j.fail(fmt.Errorf("jdbc: row %d of the batch: %w", i+1, err))
			}
			(&binder{j, c, prepared, c.product == postgres}).bindAll(args)
			call[any](j, prepared, "addBatch")
			if (i+1)%largestBatch == 0 || i+1 == len(batch) {
				j.fail(ctx.Err())
				r.add(convert[[]int32](j, j.object(prepared, "executeBatch")))
			}
		}
	})
}

func batchRow(row []any) (args []driver.NamedValue, err error) {
	args = make([]driver.NamedValue, len(row))
	for i := 0; err == nil && i < len(row); i++ {
		args[i].Ordinal = i + 1
		args[i].Value, err = parameter(row[i])
	}
	return args, err
}

func (r *result) add(counts []int32) {
	for _, count := range counts {
		r.count, r.uncounted = r.count+int64(count), r.uncounted || count < 0
	}
}
