package jdbc

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
)

type transaction struct {
	c               *connection
	formerIsolation int32
	madeReadOnly    bool
	// policed says that the transaction is read-only, but JDBC takes that as a hint, and the database has ignored it.
	// It then runs only statements that return rows, and never commits.
	policed bool

	failed     bool  // a statement has
	rolledBack error // why the database has rolled it back, if it has
}

func (c *connection) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

// isolationOf returns a TRANSACTION constant of java.sql.Connection, or zero for the default.
func isolationOf(level sql.IsolationLevel) (int32, error) {
	isolation, ok := map[sql.IsolationLevel]int32{sql.LevelDefault: 0, sql.LevelReadUncommitted: 1, sql.LevelReadCommitted: 2,
		sql.LevelRepeatableRead: 4, sql.LevelSerializable: 8}[level]
	if !ok {
		return 0, fmt.Errorf("jdbc: there is no isolation level %q", level)
	}
	return isolation, nil
}

func (c *connection) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	isolation, err := isolationOf(sql.IsolationLevel(options.Isolation))
	if err != nil {
		return nil, err
	}
	tx := &transaction{c: c}
	err = c.do(ctx, nil, func(j *java) {
		if isolation != 0 {
			tx.formerIsolation = call[int32](j, c.object, "getTransactionIsolation")
			call[any](j, c.object, "setTransactionIsolation", isolation)
		}
		if options.ReadOnly && !call[bool](j, c.object, "isReadOnly") {
			tx.madeReadOnly = j.optional(func() { call[any](j, c.object, "setReadOnly", true) })
			tx.policed = !call[bool](j, c.object, "isReadOnly")
		}
		call[any](j, c.object, "setAutoCommit", false)
		c.broken = c.broken || j.err != nil // some settings may have changed
	})
	if err != nil {
		return nil, err
	}
	c.tx = tx
	return tx, nil
}

func (tx *transaction) Commit() error {
	c := tx.c
	err := tx.check()
	if err == nil && !tx.policed {
		err = c.do(context.Background(), nil, func(j *java) { call[any](j, c.object, "commit") })
		if err == nil {
			tx.restore()
			return nil
		}
	}
	_ = tx.Rollback() // the first error is the one that tells
	return err
}

// check fails if the database has given the transaction up. JDBC's commit would report success.
func (tx *transaction) check() error {
	c, cause := tx.c, tx.rolledBack
	if c.broken {
		return fmt.Errorf("jdbc: the transaction's connection is broken: %w", driver.ErrBadConn)
	}
	if tx.failed && c.product == postgres {
		cause = c.do(context.Background(), nil, func(j *java) { c.run(j, "SELECT 1") })
	}
	if cause != nil {
		return fmt.Errorf("jdbc: the transaction was rolled back: %w", cause)
	}
	return nil
}

func (tx *transaction) Rollback() error {
	c := tx.c
	if err := c.finish(c.object, "rollback"); err != nil {
		c.broken = true
		return err
	}
	tx.restore()
	return nil
}

// restore readies the connection for others. The outcome stands even if this fails.
func (tx *transaction) restore() {
	c := tx.c
	c.tx = nil
	c.broken = c.broken || c.do(context.Background(), nil, func(j *java) {
		call[any](j, c.object, "setAutoCommit", true)
		if tx.formerIsolation != 0 {
			call[any](j, c.object, "setTransactionIsolation", tx.formerIsolation)
		}
		if tx.madeReadOnly {
			call[any](j, c.object, "setReadOnly", false)
		}
	}) != nil
}
