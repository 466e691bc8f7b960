// Package jdbc is a [database/sql] driver over any JDBC driver on a VM's class path.
//
//	db := sql.OpenDB(jdbc.Connector(vm, "jdbc:h2:mem:shop", nil))
//
// Parameters are JDBC's question marks. Columns scan as follows:
//
//	BOOLEAN, BIT(1)               bool
//	TINYINT to BIGINT             int64
//	REAL, FLOAT, DOUBLE           float64
//	BINARY, VARBINARY, BLOB       []byte
//	DATE, TIMESTAMP               time.Time, in UTC; a time.Time parameter is stored as its time in UTC
//	TIMESTAMP WITH TIME ZONE      time.Time, with its offset
//	ARRAY                         string, such as {1,2}; or a slice, through [Array]
//	DECIMAL, TIME and the rest    string
//
// A parameter may also be a slice, for an ARRAY; an [database/sql.Out], for a procedure; or a [*bromo.Object]. A [Batch]
// runs a statement for many rows.
//
// When a context ends, the driver is asked to cancel the statement. If it has not returned after a second, the
// call is cancelled as any other, and the connection is discarded.
package jdbc

import (
	"context"
	"database/sql/driver"
	"errors"
	"maps"

	"github.com/bromovm/bromo"
)

// Connector connects to a JDBC URL. The properties, such as "user" and "password", may be nil.
// Close the database before the VM.
func Connector(vm *bromo.VM, url string, properties map[string]string) driver.Connector {
	return connector{vm, url, maps.Clone(properties)}
}

// Error is a java.sql.SQLException.
type Error struct {
	State string // the SQLSTATE, such as "23505"
	Code  int    // the vendor's own code
	// Exception has the message, the stack and the causes.
	Exception *bromo.Exception
}

// Error gives the exception's message.
func (e *Error) Error() string { return "jdbc: " + e.Exception.Message }

// Unwrap returns the exception.
func (e *Error) Unwrap() error { return e.Exception }

func translate(ctx context.Context, err error) error {
	exception, ok := errors.AsType[*bromo.Exception](err)
	if !ok {
		return err
	}
	j := &java{ctx: context.WithoutCancel(ctx)}
	state, code := call[string](j, exception.Object, "getSQLState"), call[int32](j, exception.Object, "getErrorCode")
	if j.err != nil { // some other exception
		return err
	}
	return &Error{state, int(code), exception}
}

type connector struct {
	vm         *bromo.VM
	url        string
	properties map[string]string
}

func (c connector) Driver() driver.Driver { return c }

// Open takes another URL.
func (c connector) Open(url string) (driver.Conn, error) {
	return Connector(c.vm, url, c.properties).Connect(context.Background())
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn := &connection{vm: c.vm}
	err := conn.do(ctx, nil, func(j *java) {
		conn.getters.prepare(j)
		properties := j.construct("java.util.Properties")
		for name, value := range c.properties {
			call[any](j, properties, "setProperty", name, value)
		}
		conn.object = j.static("java.sql.DriverManager", "getConnection", c.url, properties)
		conn.product = product(call[string](j, j.object(conn.object, "getMetaData"), "getDatabaseProductName"))
	})
	if err != nil {
		if conn.object != nil {
			_ = conn.Close() // the first error is the one that tells
		}
		return nil, err
	}
	return conn, nil
}
