package jdbc

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

type statement struct {
	c       *connection
	object  *bromo.Object
	hasKeys bool
}

func (c *connection) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

func (c *connection) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	const returnGeneratedKeys, insert = 1, "insert"
	s := &statement{c: c}
	err := c.do(ctx, nil, func(j *java) {
		// Some drivers rewrite whatever statement asks for keys.
		if start := strings.TrimSpace(query); strings.EqualFold(start[:min(len(start), len(insert))], insert) {
			s.hasKeys = call[bool](j, j.object(c.object, "getMetaData"), "supportsGetGeneratedKeys")
		}
		if s.hasKeys {
			s.object = j.object(c.object, "prepareStatement", query, returnGeneratedKeys)
		} else {
			s.object = j.object(c.object, "prepareStatement", query)
		}
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *statement) Close() error { return s.c.close(s.object) }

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

// execute reports whether there are rows.
func (s *statement) execute(j *java, args []driver.NamedValue) bool {
	call[any](j, s.object, "clearParameters")
	for _, arg := range args {
		s.bind(j, arg.Ordinal, arg.Value)
	}
	return call[bool](j, s.object, "execute")
}

func (s *statement) bind(j *java, at int, value driver.Value) {
	set := func(method string, args ...any) { call[any](j, s.object, method, append([]any{at}, args...)...) }
	declared := func() (t sqlType) {
		j.optional(func() {
			t = sqlType(call[int32](j, j.object(s.object, "getParameterMetaData"), "getParameterType", at))
		})
		return t
	}
	switch v := value.(type) {
	case nil:
		set("setNull", declared())
	case bool:
		set("setBoolean", v)
	case int64:
		set("setLong", v)
	case float64:
		set("setDouble", v)
	case string:
		set("setString", v)
	case []byte:
		if v == nil {
			set("setNull", declared())
		} else {
			set("setBytes", v)
		}
	case time.Time:
		instant := j.static("java.time.Instant", "ofEpochSecond", v.Unix(), v.Nanosecond())
		if _, offset := v.Zone(); declared() == zonedTimestampType {
			set("setObject", j.object(instant, "atOffset", j.static("java.time.ZoneOffset", "ofTotalSeconds", offset)))
		} else {
			set("setTimestamp", j.static("java.sql.Timestamp", "from", instant), s.c.utc(j))
		}
	default:
		set("setObject", v)
	}
}

type result struct {
	count, key int64
	hasKey     bool
}

func (r result) RowsAffected() (int64, error) { return r.count, nil }

func (r result) LastInsertId() (int64, error) {
	if !r.hasKey {
		return 0, errors.New("jdbc: the statement generated no integer key")
	}
	return r.key, nil
}

func (s *statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	var r result
	err := s.c.do(ctx, s.object, func(j *java) {
		s.execute(j, args)
		r.count = int64(max(call[int32](j, s.object, "getUpdateCount"), 0))
		if s.hasKeys {
			j.optional(func() {
				keys := j.object(s.object, "getGeneratedKeys") // closed with the statement, or by its next run
				for keys != nil && call[bool](j, keys, "next") {
					r.key = call[int64](j, keys, "getLong", 1)
					r.hasKey = j.err == nil
				}
			})
		}
	})
	return r, err
}

func (s *statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	r := &rows{ctx: ctx, s: s, batchSize: firstBatch}
	err := s.c.do(ctx, s.object, func(j *java) {
		j.optional(func() { call[any](j, s.object, "setFetchSize", largestBatch) })
		if r.exhausted = !s.execute(j, args); !r.exhausted {
			r.object = j.object(s.object, "getResultSet")
			r.columns = describeColumns(j, j.object(r.object, "getMetaData"))
		}
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}
