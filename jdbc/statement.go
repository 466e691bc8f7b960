package jdbc

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"regexp"
	"slices"

	"github.com/bromovm/bromo"
)

// flavor is a way to prepare a statement. JDBC wants to know in advance, and package sql tells only when it runs one.
type flavor int

const (
	plain flavor = iota
	withKeys
	callable
	flavors
)

type statement struct {
	c        *connection
	query    string
	prepared [flavors]*bromo.Object
}

func (c *connection) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

func (c *connection) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	s, likely := &statement{c: c, query: query}, plain
	if callStart.MatchString(query) && c.product == derby { // which will not prepare a procedure with OUT parameters otherwise
		likely = callable
	}
	if _, err := s.prepare(ctx, likely); err != nil {
		return nil, err
	}
	return s, nil
}

// A statement's first word may follow comments.
const leading = `(?is)^(?:\s|--[^\n]*|/\*.*?\*/)*`

var insertStart, callStart = regexp.MustCompile(leading + `(?:insert|replace|merge)\b`), regexp.MustCompile(leading + `(?:\{|call\b)`)

func (s *statement) prepare(ctx context.Context, f flavor) (_ *bromo.Object, err error) {
	const returnGeneratedKeys = 1
	if s.prepared[f] == nil {
		err = s.c.do(ctx, nil, func(j *java) {
			if f == callable {
				s.prepared[f] = j.object(s.c.object, "prepareCall", s.query)
			} else if f == plain || !j.optional(func() { s.prepared[f] = j.object(s.c.object, "prepareStatement", s.query, returnGeneratedKeys) }) {
				s.prepared[f] = j.object(s.c.object, "prepareStatement", s.query)
			}
		})
	}
	return s.prepared[f], err
}

func (s *statement) Close() (err error) {
	for _, o := range s.prepared {
		err = errors.Join(err, s.c.close(o))
	}
	return err
}

// NumInput leaves the count to the JDBC driver, since asking may cost a trip to the server.
func (*statement) NumInput() int { return -1 }

func named(values []driver.Value) (args []driver.NamedValue) {
	for i, v := range values {
		args = append(args, driver.NamedValue{Ordinal: i + 1, Value: v})
	}
	return args
}

func (s *statement) Exec(values []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), named(values))
}

func (s *statement) Query(values []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), named(values))
}

func (c *connection) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s := &statement{c: c, query: query}
	defer s.Close()
	return s.ExecContext(ctx, args)
}

func (c *connection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s := &statement{c: c, query: query}
	result, err := s.QueryContext(ctx, args)
	if err != nil {
		_ = s.Close() // the first error is the one that tells
		return nil, err
	}
	result.(*rows).ownsStatement = true
	return result, nil
}

func isOut(arg driver.NamedValue) bool {
	_, is := arg.Value.(sql.Out)
	return is
}

// police refuses what might write, in a read-only transaction that the database does not enforce.
func (c *connection) police(j *java, prepared *bromo.Object) {
	if c.tx == nil || !c.tx.policed {
		return
	}
	columns := int32(0)
	j.optional(func() {
		if metadata := j.object(prepared, "getMetaData"); metadata != nil {
			columns = call[int32](j, metadata, "getColumnCount")
		}
	})
	if columns == 0 {
		j.fail(errors.New("jdbc: the transaction is read-only, and the statement is no query"))
	}
}

// needsTypes matches where PostgreSQL may be unable to tell the type of a parameter from its place.
var needsTypes = regexp.MustCompile(`(?i)\?\s+is\s|(?:concat|format|json|typeof|quote)\w*\s*\(`)

// execute reports whether the first result has rows.
//
// PostgreSQL takes a string for a UUID, a decimal or an enum only if it comes with no type. Where it then cannot tell the
// type itself, it has run nothing, and the strings are sent again as text.
func (s *statement) execute(j *java, prepared *bromo.Object, args []driver.NamedValue) bool {
	const indeterminateType, ambiguousFunction, mismatch = "42P18", "42725", "42804"
	c := s.c
	c.police(j, prepared)
	attempt := func(untyped bool) bool {
		(&binder{j, c, prepared, untyped}).bindAll(args)
		return call[bool](j, prepared, "execute")
	}
	if c.product != postgres || len(args) == 0 || !needsTypes.MatchString(s.query) {
		return attempt(c.product == postgres)
	}
	var savepoint *bromo.Object
	if c.tx != nil {
		savepoint = j.object(c.object, "setSavepoint")
	}
	hasRows := attempt(true)
	if slices.Contains([]string{indeterminateType, ambiguousFunction, mismatch}, j.state()) {
		j.err = nil
		if savepoint != nil {
			call[any](j, c.object, "rollback", savepoint)
		}
		hasRows = attempt(false)
	}
	if savepoint != nil {
		call[any](j, c.object, "releaseSavepoint", savepoint)
	}
	return hasRows
}

func (s *statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 1 {
		if batch, ok := args[0].Value.(Batch); ok {
			return s.execBatch(ctx, batch)
		}
	}
	f := plain
	if slices.ContainsFunc(args, isOut) {
		f = callable
	} else if s.c.product != postgres && insertStart.MatchString(s.query) { // whose driver would ask for the whole row
		f = withKeys
	}
	prepared, err := s.prepare(ctx, f)
	if err != nil {
		return nil, err
	}
	r := &result{product: s.c.product}
	return r, s.c.do(ctx, prepared, func(j *java) {
		hasRows := s.execute(j, prepared, args)
		if f == withKeys && !hasRows {
			r.readKey(j, prepared)
		}
		r.drain(j, prepared, hasRows)
		if f == callable {
			s.c.readOuts(j, prepared, args)
		}
	})
}

func (s *statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if slices.ContainsFunc(args, isOut) {
		return nil, errors.New("jdbc: an sql.Out needs Exec")
	}
	prepared, err := s.prepare(ctx, plain)
	if err != nil {
		return nil, err
	}
	r := &rows{ctx: ctx, s: s, run: prepared}
	err = s.c.do(ctx, prepared, func(j *java) {
		j.optional(func() { call[any](j, prepared, "setFetchSize", largestBatch) })
		r.open(j, nextResult(j, prepared, s.execute(j, prepared, args)))
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}
