//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func startValues(t *testing.T) *bromo.VM {
	t.Helper()
	cfg := stressed()
	cfg.ClassPath = []string{javatest.Compile(t, "testdata/Values.java")[0].ClassPath}
	return start(t, cfg)
}

type month string

func (month) JavaClass() string { return "java.time.Month" }

func jakartaMorning(t *testing.T) time.Time {
	zone, err := time.LoadLocation("Asia/Jakarta")
	check(t, err)
	return time.Date(2026, 3, 4, 5, 6, 7, 8, zone)
}

func TestGoValuesReachJava(t *testing.T) {
	vm, morning := startValues(t), jakartaMorning(t)
	for _, c := range []struct {
		method string
		value  any
		want   string
	}{
		{"ofByte", uint8(200), "Byte -56"}, {"ofInt", uint8(200), "Integer 200"}, {"ofObject", uint8(200), "Integer 200"},
		{"ofInt", uint(7), "Integer 7"}, {"ofLong", uint32(math.MaxUint32), "Long 4294967295"}, {"ofBoxedLong", 7, "Long 7"},
		{"ofObject", uint64(math.MaxUint64), "BigInteger 18446744073709551615"},
		{"ofObject", morning, "Instant 2026-03-03T22:06:07.000000008Z"}, {"ofDay", morning, "LocalDate 2026-03-04"},
		{"ofZoned", morning, "ZonedDateTime 2026-03-04T05:06:07.000000008+07:00[Asia/Jakarta]"}, {"ofDate", time.UnixMilli(-5), "Long -5"},
		{"ofObject", 90 * time.Second, "Duration PT1M30S"}, {"pause", time.Second, "Duration"},
		{"ofObject", new(big.Int).Lsh(big.NewInt(-1), 64), "BigInteger -18446744073709551616"}, {"ofObject", big.NewRat(1, 8), "BigDecimal 0.125"},
		{"ofObject", bromo.Decimal("19.90"), "BigDecimal 19.90"}, {"ofDecimal", big.NewInt(3), "BigDecimal 3"},
		{"ofList", []string{"a", "b"}, "ArrayList [a, b]"}, {"ofList", [][]int64{{1}, {}}, "ArrayList [[1], []]"}, {"ofList", []float64{1}, "ArrayList [1.0]"},
		{"ofList", []time.Duration{time.Second}, "ArrayList [PT1S]"}, {"ofSet", []int{2, 1, 2}, "LinkedHashSet [2, 1]"},
		{"ofStream", slices.Values([]int{1, 2}), "String [1, 2]"}, {"ofSet", map[string]struct{}{"b": {}, "a": {}}, "LinkedHashSet [a, b]"},
		{"ofMap", map[string]any{}, "LinkedHashMap {}"}, {"ofMap", map[string]any{"size": 1, "b": []string{"c"}}, "LinkedHashMap {b=[c], size=1}"},
		{"ofProperties", map[string]string{"a": "b"}, "Properties {a=b}"}, {"many", []string{"a"}, "List"}, {"many", []int{1}, "int[]"},
		{"ofOptional", "a", "Optional Optional[a]"}, {"ofOptional", (*string)(nil), "Optional Optional.empty"}, {"ofOptionalInt", 3, "OptionalInt OptionalInt[3]"},
		{"ofObject", new("pointed at"), "String pointed at"}, {"ofObject", (*int32)(nil), "null"},
		{"ofFile", "a/b", filepath.FromSlash("File a/b")}, {"ofFile", bromo.Path("a/b"), filepath.FromSlash("File a/b")}, {"open", "a", "String"}, {"open", bromo.Path("a"), "Path"},
		{"ofMonth", "MAY", "Month MAY"}, {"ofObject", month("MAY"), "Month MAY"}, {"ofMonth", month(""), "null"},
		{"feed", func(string) {}, "Consumer"}, {"feed", func(int) {}, "IntConsumer"}, {"feed", func(float64) {}, "DoubleConsumer"},
		{"draw", func() string { return "" }, "Supplier"}, {"draw", func() int32 { return 0 }, "IntSupplier"}, {"draw", func() bool { return true }, "BooleanSupplier"},
	} {
		if got, err := vm.CallStatic(t.Context(), "Values", c.method, c.value); got != c.want {
			t.Errorf("%s(%T) gave %v, %v; want %s", c.method, c.value, got, err, c.want)
		}
	}
	bad := func(method string, value any) error {
		return errOf(vm.CallStatic(t.Context(), "Values", method, value))
	}
	failsWith(t, bad("ofInt", uint32(math.MaxUint32)), "(long)")
	failsWith(t, bad("ofLong", uint64(math.MaxUint64)), "the number 18446744073709551615")
	failsWith(t, bad("ofObject", big.NewRat(1, 3)), "no exact decimal form")
	failsWith(t, bad("ofObject", "caf\xe9"), "not UTF-8 at byte 3")
	threw(t, bad("ofMonth", "Mai"), "java.lang.IllegalArgumentException")
	circle := map[string]any{}
	circle["self"] = circle
	failsWith(t, bad("ofMap", circle), "nested more deeply")

	printer := construct(t, vm, "Values.TextPrinter")
	equal(t, []any{call(t, printer, "print", 7), call(t, printer, "print", "a"), call(t, printer, "print(java.lang.Object)", "a")}, []any{"varargs", "text", "text"})

	half := call(t, construct(t, vm, "java.lang.String", "\uFFFD🌋"), "substring", 0, 2)
	equal(t, half, "\uFFFD\xed\xa0\xbc")
	equal(t, call(t, construct(t, vm, "java.lang.String", half), "charAt", 1), uint16(0xd83c))
}

func roundTrip[T any](t *testing.T, vm *bromo.VM, class string, value T) {
	t.Helper()
	o, err := vm.ValueOf(t.Context(), class, value)
	check(t, err)
	back, err := bromo.As[T](t.Context(), o)
	check(t, err)
	equal(t, fmt.Sprint(back), fmt.Sprint(value))
}

func TestJavaValuesReachGo(t *testing.T) {
	ctx, vm, morning := t.Context(), startValues(t), jakartaMorning(t)
	roundTrip(t, vm, "java.time.ZonedDateTime", morning)
	roundTrip(t, vm, "java.util.Calendar", morning.Truncate(time.Second))
	roundTrip(t, vm, "java.time.OffsetDateTime", morning.In(time.FixedZone("", -90*60)))
	for _, class := range []string{"java.time.Instant", "java.time.LocalDateTime", "java.time.LocalDate", "java.util.Date", "java.sql.Date", "java.sql.Timestamp"} {
		roundTrip(t, vm, class, time.Date(1969, 2, 3, 0, 0, 0, 0, time.UTC))
	}
	roundTrip(t, vm, "java.lang.Object", -time.Nanosecond)
	roundTrip(t, vm, "java.lang.Object", new(big.Int).Lsh(big.NewInt(-255), 70))
	roundTrip(t, vm, "java.lang.Object", big.NewRat(-5, 4))
	roundTrip(t, vm, "java.lang.Object", bromo.Decimal("0.000000010"))
	roundTrip(t, vm, "java.lang.Object", bromo.Path(filepath.FromSlash("a/b")))
	roundTrip(t, vm, "java.util.List", []month{"MAY", ""})
	roundTrip(t, vm, "java.util.stream.Stream", []uint32{1, math.MaxUint32})
	roundTrip(t, vm, "java.util.Map", map[string][]int{"a": {1, 2}, "b": {}})
	roundTrip(t, vm, "java.util.Set", map[int]struct{}{1: {}})
	roundTrip(t, vm, "java.util.Optional", "a")
	roundTrip(t, vm, "java.util.OptionalLong", (*int)(nil))

	n, err := bromo.To[*int64](ctx)(vm.CallStatic(ctx, "Fixture", "id", 7))
	check(t, err)
	equal(t, *n, int64(7))
	failsWith(t, errOf(bromo.To[uint](ctx)(vm.CallStatic(ctx, "Fixture", "id", -7))), "out of range")
	failsWith(t, errOf(bromo.To[int](ctx)(vm.CallStatic(ctx, "java.util.Optional", "empty"))), "cannot use null")
	failsWith(t, errOf(bromo.To[time.Time](ctx)(vm.CallStatic(ctx, "java.util.List", "of"))), "as Go's time.Time")

	abs, err := bromo.Func1[int, int](ctx, vm, "java.lang.Math", "abs")
	check(t, err)
	large, err := abs(ctx, -5_000_000_000)
	check(t, err)
	equal(t, large, 5_000_000_000)
	later, err := bromo.Func2[time.Time, time.Duration, time.Time](ctx, vm, "java.time.Instant", "plus")
	check(t, err)
	noon, err := later(ctx, morning, 7*time.Hour)
	check(t, err)
	equal(t, noon, morning.Add(7*time.Hour))
}

func TestRanging(t *testing.T) {
	ctx, vm := t.Context(), startValues(t)
	firstThree := func(o any) (all []int, err error) {
		for n, err := range bromo.All[int](ctx, o.(*bromo.Object)) {
			if err != nil || len(all) == 3 {
				return all, err
			}
			all = append(all, n)
		}
		return all, nil
	}
	for _, o := range []any{static(t, vm, "Values", "endless"), static(t, vm, "java.util.List", "of", 1, 2, 3), fixture(t, vm, "same", []int16{1, 2, 3}),
		static(t, vm, "java.util.stream.IntStream", "range", 1, 4)} {
		all, err := firstThree(o)
		check(t, err)
		equal(t, all, []int{1, 2, 3})
	}
	closed, _ := vm.StaticField(ctx, "Values", "closed")
	equal(t, closed, true)
	failsWith(t, errOf(firstThree(construct(t, vm, "Fixture"))), "cannot range over Fixture")
	failsWith(t, errOf(firstThree(static(t, vm, "java.util.List", "of", 1, "two"))), "cannot use java.lang.String")
}

func TestAwait(t *testing.T) {
	const futures = "java.util.concurrent.CompletableFuture"
	ctx, vm := t.Context(), start(t, bromo.Config{})
	pending := construct(t, vm, futures)
	brief, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	is(t, errOf(bromo.Await[string](brief, pending)), context.DeadlineExceeded)
	call(t, pending, "complete", "done")
	text, err := bromo.Await[string](ctx, call(t, pending, "minimalCompletionStage").(*bromo.Object))
	check(t, err)
	equal(t, []any{text, vm.Tainted()}, []any{"done", false})
	failed := static(t, vm, futures, "failedFuture", construct(t, vm, "java.io.IOException", "disk"))
	failsWith(t, errOf(bromo.Await[any](ctx, failed.(*bromo.Object))), "java.io.IOException: disk")
	failsWith(t, errOf(bromo.Await[any](ctx, construct(t, vm, "Fixture"))), "neither a Future")
}

func TestPrinting(t *testing.T) {
	vm := start(t, bromo.Config{})
	list := static(t, vm, "java.util.List", "of", 1, 2)
	equal(t, fmt.Sprint(list, (*bromo.Object)(nil)), "[1, 2] null")
	err := errOf(vm.CallStatic(t.Context(), "Fixture", "fail"))
	equal(t, fmt.Sprintf("%v %.6q", err, err), `java.lang.IllegalStateException: outer "java.l"`)
	trace := fmt.Sprintf("%+v", err)
	if !strings.Contains(trace, "outer\n\tat Fixture.fail(Fixture.java:") || !strings.Contains(trace, "\nCaused by: java.io.IOException: inner\n\tat ") {
		t.Error(trace)
	}
	check(t, vm.Close())
	equal(t, fmt.Sprint(list), "<bromo: the VM is closed>")
}

func TestExtend(t *testing.T) {
	ctx, vm := t.Context(), startValues(t)
	report, err := vm.Extend(ctx, "Values.Report", map[string]any{
		"decorate": func(ctx context.Context, text string) (any, error) { return bromo.Super(ctx, strings.ToUpper(text)) },
		"body": func(ctx context.Context) (string, error) {
			lines, err := bromo.This(ctx).Field(ctx, "lines")
			return fmt.Sprint(" ", lines, " line "), err
		},
	}, "title")
	check(t, err)
	equal(t, call(t, report, "print"), "[TITLE] 1 line #1")
	equal(t, static(t, vm, "Values", "print", map[string]any{"body": func() string { return " plain " }}), "[untitled] plain #1")

	var elements []string
	parser := call(t, static(t, vm, "javax.xml.parsers.SAXParserFactory", "newDefaultInstance"), "newSAXParser")
	handler, err := vm.Extend(ctx, "org.xml.sax.helpers.DefaultHandler", map[string]any{
		"startElement": func(_, _, name string, _ *bromo.Object) { elements = append(elements, name) }})
	check(t, err)
	call(t, parser, "parse", strings.NewReader("<a><b/></a>"), handler)
	equal(t, elements, []string{"a", "b"})

	failsWith(t, errOf(vm.Extend(ctx, "java.lang.String", nil)), "is final")
	failsWith(t, errOf(vm.Extend(ctx, "Values.Report", map[string]any{"print": func() string { return "" }})), `no method "print"`)
	failsWith(t, errOf(vm.Extend(ctx, "Values.Report", nil, 1, 2)), "no constructor")
	failsWith(t, errOf(bromo.Super(ctx)), "needs the context")
}

type middleware struct{ http.ResponseWriter }

func (m middleware) Unwrap() http.ResponseWriter { return m.ResponseWriter }

func TestFlushReachesAnHTTPClient(t *testing.T) {
	vm, plain, wrapped := startValues(t), httptest.NewRecorder(), httptest.NewRecorder()
	static(t, vm, "Values", "flush", plain)
	static(t, vm, "Values", "flush", middleware{wrapped})
	equal(t, []bool{plain.Flushed, wrapped.Flushed}, []bool{true, true})
}
