package jdbc

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

// grace is how long a driver may take to give up by itself. Force runs none of its finally blocks.
const grace = time.Second

type connection struct {
	vm       *bromo.VM
	object   *bromo.Object
	getters  getters
	calendar *bromo.Object
	broken   bool
}

// do makes calls on behalf of ctx. If that ends, the statement, which may be nil, is cancelled.
func (c *connection) do(ctx context.Context, statement *bromo.Object, calls func(*java)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	patient, force := context.WithCancel(context.WithoutCancel(ctx))
	defer force()
	finished, quiet := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(quiet)
		defer time.AfterFunc(grace, force).Stop()
		for patient.Err() == nil { // again and again, since a statement that has yet to start ignores it
			if statement != nil {
				_, _ = statement.Call(patient, "cancel") // a driver may not support it
			}
			select {
			case <-finished:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	j := &java{vm: c.vm, ctx: patient}
	calls(j)
	if close(finished); !stop() {
		<-quiet
	}

	const connectionException = "08"
	err := translate(patient, j.err)
	failure, _ := errors.AsType[*Error](err)
	_, exited := errors.AsType[*bromo.ExitError](err)
	c.broken = c.broken || patient.Err() != nil || exited || errors.Is(err, bromo.ErrClosed) ||
		failure != nil && strings.HasPrefix(failure.State, connectionException)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// utc is the calendar that Go's time package has: Gregorian, however far back.
func (c *connection) utc(j *java) *bromo.Object {
	if c.calendar == nil {
		calendar := j.construct("java.util.GregorianCalendar", j.static("java.util.TimeZone", "getTimeZone", "UTC"))
		if call[any](j, calendar, "setGregorianChange", j.construct("java.util.Date", int64(math.MinInt64))); j.err == nil {
			c.calendar = calendar
		}
	}
	return c.calendar
}

func (c *connection) IsValid() bool { return !c.broken }

func (c *connection) Ping(ctx context.Context) error {
	const noTimeout = 0
	valid := false
	err := c.do(ctx, nil, func(j *java) { valid = call[bool](j, c.object, "isValid", noTimeout) })
	if err == nil && !valid {
		return driver.ErrBadConn
	}
	return err
}

// close closes a connection, a statement or a result. After force, a driver may wait for ever for a lock of its own.
func (c *connection) close(o *bromo.Object) error {
	ctx := context.Background()
	if c.broken {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, grace)
		defer cancel()
	}
	defer o.Release()
	_, err := o.Call(ctx, "close")
	return translate(ctx, err)
}

func (c *connection) Close() error { return c.close(c.object) }

// CheckNamedValue lets Java's own objects through.
func (*connection) CheckNamedValue(v *driver.NamedValue) error {
	if v.Name != "" {
		return errors.New("jdbc: parameters have no names; use question marks")
	}
	if _, ok := v.Value.(*bromo.Object); ok {
		return nil
	}
	return driver.ErrSkip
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
		if tx.madeReadOnly = options.ReadOnly && !call[bool](j, c.object, "isReadOnly"); tx.madeReadOnly {
			call[any](j, c.object, "setReadOnly", true)
		}
		call[any](j, c.object, "setAutoCommit", false)
		c.broken = c.broken || j.err != nil // some settings may have changed
	})
	if err != nil {
		return nil, err
	}
	return tx, nil
}

type transaction struct {
	c               *connection
	formerIsolation int32
	madeReadOnly    bool
}

func (tx *transaction) Commit() error { return tx.end("commit") }

func (tx *transaction) Rollback() error { return tx.end("rollback") }

func (tx *transaction) end(how string) error {
	c, ctx := tx.c, context.Background()
	if c.broken {
		return driver.ErrBadConn
	}
	err := c.do(ctx, nil, func(j *java) { call[any](j, c.object, how) })
	// The outcome stands even if this fails.
	c.broken = c.do(ctx, nil, func(j *java) {
		if err != nil { // or else leaving manual mode would commit
			call[any](j, c.object, "rollback")
		}
		call[any](j, c.object, "setAutoCommit", true)
		if tx.formerIsolation != 0 {
			call[any](j, c.object, "setTransactionIsolation", tx.formerIsolation)
		}
		if tx.madeReadOnly {
			call[any](j, c.object, "setReadOnly", false)
		}
	}) != nil || c.broken
	return err
}
