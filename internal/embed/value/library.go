package value

// Times and large numbers, which are classes in Java's library and types in Go's.

import (
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

var timeType, durationType, bigIntType = reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration](), reflect.TypeFor[*big.Int]()

// libraryType lists the classes that a Go type converts to and from. It becomes the first unless a parameter says otherwise.
type libraryType []twin

// twin is one of those classes. A subclass comes before its superclass.
type twin struct {
	class  string
	fit    overload.Fit
	toJava func(j *script, class *object.Class, value any) object.Value
	toGo   func(j *script, v object.Value) any
}

func twinOf[T any](class string, fit overload.Fit, toJava func(*script, *object.Class, T) object.Value, toGo func(*script, object.Value) T) twin {
	return twin{class, fit,
		func(j *script, c *object.Class, value any) object.Value { return toJava(j, c, value.(T)) },
		func(j *script, v object.Value) any { return toGo(j, v) }}
}

const (
	instant, zonedTime, offsetTime = "java/time/Instant", "java/time/ZonedDateTime", "java/time/OffsetDateTime"
	localTime, localDate           = "java/time/LocalDateTime", "java/time/LocalDate"
	zoneID, zoneOffset             = "java/time/ZoneId", "java/time/ZoneOffset"
	duration, bigInteger           = "java/time/Duration", "java/math/BigInteger"
)

var libraryTypes = map[reflect.Type]libraryType{
	timeType: {
		twinOf(instant, overload.Exact, toInstant, fromInstant),
		twinOf(zonedTime, overload.Near, toZoned, fromZoned),
		twinOf(offsetTime, overload.Loose, partOfZoned("toOffsetDateTime", offsetTime), fromOffset),
		twinOf(localTime, overload.Far, partOfZoned("toLocalDateTime", localTime), fromLocal),
		twinOf(localDate, overload.Far, partOfZoned("toLocalDate", localDate), fromDate),
		twinOf("java/sql/Date", overload.Far, toSQLDate, func(j *script, v object.Value) time.Time { return fromDate(j, j.get(v, "toLocalDate", localDate)) }),
		twinOf("java/sql/Timestamp", overload.Loose, toDate, viaInstant),
		twinOf("java/util/Date", overload.Loose, toDate, viaInstant),
		twinOf("java/nio/file/attribute/FileTime", overload.Loose, toDate, viaInstant),
		twinOf("java/util/Calendar", overload.Far, toCalendar, fromCalendar),
	},
	durationType: {twinOf(duration, overload.Exact, toDuration, func(j *script, v object.Value) time.Duration {
		return time.Duration(j.call(v, "toNanos", "()J").Long())
	})},
	bigIntType: {
		twinOf(bigInteger, overload.Exact, toBigInteger, fromBigInteger),
		twinOf(bigDecimal, overload.Near,
			func(j *script, _ *object.Class, n *big.Int) object.Value {
				return constructor(bigDecimal)(j, j.text(n.String()))
			},
			func(j *script, v object.Value) *big.Int {
				return fromBigInteger(j, j.get(v, "toBigIntegerExact", bigInteger))
			}),
	},
	reflect.TypeFor[*big.Rat](): {twinOf(bigDecimal, overload.Exact, toBigDecimal, fromBigDecimal)},
	reflect.TypeFor[*big.Float](): {twinOf(bigDecimal, overload.Exact,
		func(j *script, _ *object.Class, f *big.Float) object.Value {
			return constructor(bigDecimal)(j, j.text(f.Text('g', -1)))
		},
		func(j *script, v object.Value) *big.Float { return new(big.Float).SetRat(fromBigDecimal(j, v)) })},
}

func libraryTypeOf(goType reflect.Type) libraryType {
	if k := goType.Kind(); k != reflect.Struct && k != reflect.Pointer && k != reflect.Int64 {
		return nil
	}
	return libraryTypes[goType]
}

func (l libraryType) find(c *object.Class) int {
	return slices.IndexFunc(l, func(candidate twin) bool { return candidate.class == jdkName(c) })
}

func (l libraryType) describe(t *Thread) (of overload.Argument, err error) {
	of.Class, err = t.Class(l[0].class)
	of.Fits = func(c *object.Class) overload.Fit {
		if i := l.find(c); i >= 0 {
			return l[i].fit
		}
		return overload.Far.If(l[0].class == duration && c.Kind == classfile.Long)
	}
	return of, err
}

func (l libraryType) toJava(t *Thread, value any, to *object.Class) (object.Handle, error) {
	j := &script{t: t}
	made := l[max(l.find(to), 0)].toJava(j, to, value)
	return made.Handle, j.err
}

func (l libraryType) toGo(t *Thread, v object.Value, into reflect.Value) (bool, error) {
	for c := v.Handle.Class(); c != nil; c = c.Super.Get() {
		if i := l.find(c); i >= 0 {
			j := &script{t: t}
			into.Set(reflect.ValueOf(l[i].toGo(j, v)))
			return true, j.err
		}
	}
	return false, nil
}

func toInstant(j *script, _ *object.Class, at time.Time) object.Value {
	return j.static(instant, "ofEpochSecond", "(JJ)L"+instant+";", object.Long(at.Unix()), object.Long(int64(at.Nanosecond())))
}

func fromInstant(j *script, v object.Value) time.Time {
	return time.Unix(j.call(v, "getEpochSecond", "()J").Long(), int64(j.call(v, "getNano", "()I").Int())).UTC()
}

func viaInstant(j *script, v object.Value) time.Time {
	return fromInstant(j, j.get(v, "toInstant", instant))
}

func offsetOf(j *script, v object.Value) int {
	return int(j.call(j.get(v, "getOffset", zoneOffset), "getTotalSeconds", "()I").Int())
}

// toZoned keeps the zone's name if Java knows it, and agrees on its offset.
func toZoned(j *script, _ *object.Class, at time.Time) object.Value {
	_, offset := at.Zone()
	in := func(zone object.Value) object.Value {
		return j.call(toInstant(j, nil, at), "atZone", "(L"+zoneID+";)L"+zonedTime+";", zone)
	}
	if name := at.Location().String(); strings.Contains(name, "/") && j.err == nil {
		named := in(factory(zoneID, "of")(j, j.text(name)))
		if offsetOf(j, named) == offset && j.err == nil {
			return named
		}
		j.err = j.t.Aborted()
	}
	return in(j.static(zoneOffset, "ofTotalSeconds", "(I)L"+zoneOffset+";", object.Int(int32(offset))))
}

func fromOffset(j *script, v object.Value) time.Time {
	at := viaInstant(j, v)
	if offset := offsetOf(j, v); offset != 0 {
		return at.In(time.FixedZone("", offset))
	}
	return at
}

func fromZoned(j *script, v object.Value) time.Time {
	at := fromOffset(j, v)
	name := j.get(j.get(v, "getZone", zoneID), "getId", "java/lang/String").Handle.Text()
	if !strings.Contains(name, "/") {
		return at
	}
	var zone *time.Location
	j.t.Blocking(func() { zone, _ = time.LoadLocation(name) }) // without it, the offset will do
	if zone != nil && at.In(zone).Format("-070000") == at.Format("-070000") {
		return at.In(zone)
	}
	return at
}

func partOfZoned(method, class string) func(*script, *object.Class, time.Time) object.Value {
	return func(j *script, _ *object.Class, at time.Time) object.Value {
		return j.get(toZoned(j, nil, at), method, class)
	}
}

// fromLocal takes a time that has no zone as one in UTC.
func fromLocal(j *script, v object.Value) time.Time {
	utc := j.static(zoneOffset, "ofTotalSeconds", "(I)L"+zoneOffset+";", object.Int(0))
	return viaInstant(j, j.call(v, "atOffset", "(L"+zoneOffset+";)L"+offsetTime+";", utc))
}

func fromDate(j *script, v object.Value) time.Time {
	return fromLocal(j, j.get(v, "atStartOfDay", localTime))
}

func toDate(j *script, class *object.Class, at time.Time) object.Value {
	return j.staticOf(class, "from", "(L"+instant+";)"+class.Descriptor(), toInstant(j, nil, at))
}

func toSQLDate(j *script, class *object.Class, at time.Time) object.Value {
	return j.staticOf(class, "valueOf", "(L"+localDate+";)"+class.Descriptor(), j.get(toZoned(j, nil, at), "toLocalDate", localDate))
}

const gregorian = "java/util/GregorianCalendar"

func toCalendar(j *script, _ *object.Class, at time.Time) object.Value {
	return j.static(gregorian, "from", "(L"+zonedTime+";)L"+gregorian+";", toZoned(j, nil, at))
}

func fromCalendar(j *script, v object.Value) time.Time {
	zone := j.get(j.get(v, "getTimeZone", "java/util/TimeZone"), "toZoneId", zoneID)
	return fromZoned(j, j.call(j.get(v, "toInstant", instant), "atZone", "(L"+zoneID+";)L"+zonedTime+";", zone))
}

func toDuration(j *script, _ *object.Class, d time.Duration) object.Value {
	return j.static(duration, "ofNanos", "(J)L"+duration+";", object.Long(int64(d)))
}

func toBigInteger(j *script, _ *object.Class, n *big.Int) object.Value {
	var magnitude object.Value
	if j.err == nil {
		magnitude.Handle, j.err = j.t.Keep(j.t.NewBytes(n.Bytes()))
	}
	return j.new(bigInteger, "(I[B)V", object.Int(int32(n.Sign())), magnitude)
}

func fromBigInteger(j *script, v object.Value) *big.Int {
	n, sign := new(big.Int), j.call(v, "signum", "()I").Int()
	if magnitude := j.call(j.get(v, "abs", bigInteger), "toByteArray", "()[B"); !magnitude.Handle.IsNull() {
		n.SetBytes(magnitude.Handle.Get().Bytes())
	}
	if sign < 0 {
		n.Neg(n)
	}
	return n
}

func toBigDecimal(j *script, _ *object.Class, r *big.Rat) object.Value {
	digits, exact := r.FloatPrec()
	if !exact && j.err == nil {
		j.err = Mismatchf("%v has no exact decimal form", r)
	}
	return constructor(bigDecimal)(j, j.text(r.FloatString(digits)))
}

func fromBigDecimal(j *script, v object.Value) *big.Rat {
	text := j.get(v, "toString", "java/lang/String").Handle.Text()
	r, ok := new(big.Rat).SetString(text)
	if ok {
		return r
	}
	if j.err == nil {
		j.err = Mismatchf("the exponent of %.40s is too large for Go's big.Rat", text)
	}
	return new(big.Rat)
}
