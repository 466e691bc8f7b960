package jdbc

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

// grace is how long a driver may take to give up by itself.
const grace = time.Second

// product is a database's name for itself. JDBC leaves some things open, which these settle in ways of their own.
type product string

const postgres, derby, sqlite, hsqldb product = "PostgreSQL", "Apache Derby", "SQLite", "HSQL Database Engine"

type connection struct {
	vm      *bromo.VM
	object  *bromo.Object
	product product
	getters getters
	times   times
	tx      *transaction // nil in auto-commit mode

	broken  bool
	suspect bool // a call has failed, and not every driver says when that was the connection's fault
}

// do makes calls on behalf of ctx. If that ends, the statement, which may be nil, is cancelled.
func (c *connection) do(ctx context.Context, statement *bromo.Object, calls func(*java)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	patient, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()
	finished, quiet := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(quiet)
		defer time.AfterFunc(grace, interrupt).Stop()
		cancel(patient, statement, finished)
	})
	j := &java{vm: c.vm, ctx: patient}
	calls(j)
	close(finished)
	if !stop() {
		<-quiet
	}
	if j.err == nil {
		return nil
	}
	err := translate(patient, j.err)
	c.note(err)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// cancel asks again and again, since a statement that has yet to start ignores it.
func cancel(ctx context.Context, statement *bromo.Object, finished <-chan struct{}) {
	for ctx.Err() == nil {
		if statement != nil {
			if _, err := statement.Call(ctx, "cancel"); err != nil { // the driver does not support it
				statement = nil
			}
		}
		select {
		case <-finished:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// note draws the conclusions from a failure.
func (c *connection) note(err error) {
	const connectionException, transactionRollback = "08", "40"
	var state string
	if failure, ok := errors.AsType[*Error](err); ok {
		state = failure.State
	}
	_, exited := errors.AsType[*bromo.ExitError](err)
	c.suspect = true
	c.broken = c.broken || exited || errors.Is(err, context.Canceled) || errors.Is(err, bromo.ErrClosed) || strings.HasPrefix(state, connectionException)
	if c.tx != nil {
		c.tx.failed = true
		if strings.HasPrefix(state, transactionRollback) && c.product != postgres { // where a savepoint may yet save it
			c.tx.rolledBack = err
		}
	}
}

// IsValid is asked before the pool takes the connection back.
func (c *connection) IsValid() bool {
	if c.suspect && !c.broken {
		const patience = 5 * time.Second
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		c.broken = c.Ping(ctx) != nil
		c.suspect = false
	}
	return !c.broken
}

// ResetSession has nothing to reset. That it exists tells package sql to keep the connection of a cancelled transaction.
func (c *connection) ResetSession(context.Context) error {
	if c.broken {
		return driver.ErrBadConn
	}
	return nil
}

func (c *connection) Ping(ctx context.Context) error {
	const noTimeout = 0
	valid := false
	err := c.do(ctx, nil, func(j *java) { valid = call[bool](j, c.object, "isValid", noTimeout) })
	if err == nil && !valid {
		return driver.ErrBadConn
	}
	return err
}

// finish makes a call that ends something. On a broken connection, a driver may wait for ever for a lock of its own.
func (c *connection) finish(o *bromo.Object, method string) error {
	ctx := context.Background()
	if c.broken {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, grace)
		defer cancel()
	}
	_, err := o.Call(ctx, method)
	return translate(ctx, err)
}

// close closes a connection, a statement or a result, unless it is nil.
func (c *connection) close(o *bromo.Object) error {
	if o == nil {
		return nil
	}
	defer o.Release()
	return c.finish(o, "close")
}

func (c *connection) Close() error {
	if c.tx != nil { // some drivers would commit it, and others refuse to close
		_ = c.finish(c.object, "rollback") // closing is worth trying all the same
	}
	return c.close(c.object)
}

// run executes a statement that the driver itself needs.
func (c *connection) run(j *java, query string) {
	statement := j.object(c.object, "createStatement")
	call[any](j, statement, "execute", query)
	j.close(statement)
}
