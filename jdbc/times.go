package jdbc

// Times go through java.time, whose calendar is Go's and SQL's: Gregorian, however far back. A Timestamp changes to the
// Julian one before 1582, and drivers differ in whether they heed the calendar that they are given. It serves only those
// that do not know java.time.

import (
	"database/sql/driver"
	"math"
	"time"

	"github.com/bromovm/bromo"
)

type times struct {
	classes  map[class]*bromo.Object
	calendar *bromo.Object
	dated    bool // the driver does not know java.time
}

func classOfTime(c class) string {
	return map[class]string{dateClass: "java.time.LocalDate", timeClass: "java.time.LocalDateTime", zonedTimeClass: "java.time.OffsetDateTime"}[c]
}

func (t *times) class(j *java, c class) *bromo.Object {
	if t.classes == nil {
		t.classes = map[class]*bromo.Object{}
	}
	if t.classes[c] == nil {
		t.classes[c] = j.static("java.lang.Class", "forName", classOfTime(c))
	}
	return t.classes[c]
}

func (t *times) utc(j *java) *bromo.Object {
	if t.calendar == nil {
		calendar := j.construct("java.util.GregorianCalendar", j.static("java.util.TimeZone", "getTimeZone", "UTC"))
		call[any](j, calendar, "setGregorianChange", j.construct("java.util.Date", int64(math.MinInt64)))
		if j.err == nil {
			t.calendar = calendar
		}
	}
	return t.calendar
}

// orStamp runs modern, or else dated if the driver has turned out not to know java.time.
func (t *times) orStamp(j *java, modern, dated func()) {
	if !t.dated && j.optional(modern) {
		return
	}
	dated()
	t.dated = t.dated || j.err == nil
}

func (c *connection) readTime(j *java, row *bromo.Object, at int32, class class) (value driver.Value) {
	if c.product == sqlite {
		return readSQLiteTime(j, row, at)
	}
	modern := func() {
		if o := j.object(row, "getObject", at, c.times.class(j, class)); o != nil {
			value = convert[time.Time](j, o)
		}
	}
	switch {
	case c.product == hsqldb && class != zonedTimeClass:
		return readSpelledTime(j, row, at)
	case class == zonedTimeClass:
		modern()
	default:
		c.times.orStamp(j, modern, func() { value = c.readStamp(j, row, at) })
	}
	return value
}

func (c *connection) readStamp(j *java, from *bromo.Object, at int32) driver.Value {
	stamp := j.object(from, "getTimestamp", at, c.times.utc(j))
	if stamp == nil {
		return nil
	}
	return convert[time.Time](j, stamp)
}

const spelledTime = "2006-01-02 15:04:05.999999999"

func parseTime(text string) (at time.Time, err error) {
	for _, layout := range []string{spelledTime, spelledTime + "Z07:00", spelledTime + "Z07", spelledTime + "Z07:00:00", time.RFC3339Nano,
		"2006-01-02T15:04:05.999999999", time.DateOnly} {
		if at, err = time.Parse(layout, text); err == nil {
			break
		}
	}
	return at, err
}

// readSpelledTime is for HSQLDB, which is Julian inside, and converts even java.time as if it were not.
func readSpelledTime(j *java, row *bromo.Object, at int32) driver.Value {
	text, ok := call[any](j, row, "getString", at).(string)
	if !ok {
		return nil
	}
	value, err := parseTime(text)
	j.fail(err)
	return value
}

// readSQLiteTime gives what is stored, unless that is a time as SQLite's own functions spell one.
func readSQLiteTime(j *java, row *bromo.Object, at int32) driver.Value {
	value := readDynamic(j, row, at)
	switch v := value.(type) {
	case string:
		if parsed, err := parseTime(v); err == nil {
			return parsed
		}
	case int64: // as its JDBC driver stores a Timestamp
		return time.UnixMilli(v).UTC()
	}
	return value
}

func (b *binder) bindTime(at int, value time.Time) {
	times := &b.c.times
	switch {
	case b.declared(at) == zonedTimestampType:
		b.set("setObject", at, b.valueOf(classOfTime(zonedTimeClass), value))
	case b.c.product == sqlite, b.c.product == hsqldb && b.declared(at) != dateType:
		b.set("setString", at, value.UTC().Format(spelledTime))
	case b.c.product == hsqldb:
		b.set("setString", at, value.UTC().Format(time.DateOnly))
	default:
		times.orStamp(b.java,
			func() { b.set("setObject", at, b.valueOf(classOfTime(timeClass), value.UTC())) },
			func() { b.set("setTimestamp", at, b.valueOf("java.sql.Timestamp", value), times.utc(b.java)) })
	}
}
