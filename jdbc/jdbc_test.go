//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package jdbc_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/jdbc"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

type database struct {
	*sql.DB
	vm *bromo.VM
}

func (db database) exec(t *testing.T, query string, args ...any) sql.Result {
	t.Helper()
	result, err := db.ExecContext(t.Context(), query, args...)
	check(t, err)
	return result
}

func (db database) one(t *testing.T, query string, args ...any) (value any) {
	t.Helper()
	check(t, db.QueryRowContext(t.Context(), query, args...).Scan(&value))
	return value
}

func TestH2(t *testing.T) {
	// A zone far from UTC shows any conversion that depends on it.
	vm, err := bromo.New(t.Context(), bromo.Config{JavaHome: javatest.Home(t), Properties: map[string]string{"user.timezone": "Asia/Jakarta"},
		ClassPath: []string{javatest.H2(t), javatest.CompileText(t, "Functions", functions).ClassPath}})
	check(t, err)
	defer vm.Close()
	for _, c := range []struct {
		name string
		test func(*testing.T, database)
	}{{"values", testValues}, {"columns", testColumns}, {"transactions", testTransactions}, {"errors", testErrors},
		{"batches", testBatches}, {"parallel", testParallel}, {"cancellation", testCancellation}} {
		t.Run(c.name, func(t *testing.T) {
			db := sql.OpenDB(jdbc.Connector(vm, "jdbc:h2:mem:"+c.name+";DB_CLOSE_DELAY=-1;LAZY_QUERY_EXECUTION=1", map[string]string{"user": "ana"}))
			check(t, db.PingContext(t.Context()))
			c.test(t, database{db, vm})
			check(t, db.Close())
		})
	}
}

const functions = `public class Functions {
	public static final java.util.concurrent.Semaphore STARTED = new java.util.concurrent.Semaphore(0);
	public static int seen;
	public static long see(long x) { seen++; return x; }
	public static long start(long x) { if (x == 1) STARTED.release(); return x; }
	public static long hang() { STARTED.release(); for (;;) seen++; }
	public static void awaitStart() { STARTED.acquireUninterruptibly(); }
}`

func testValues(t *testing.T, db database) {
	equal(t, db.one(t, "select current_user"), "ANA")
	zoned := time.Date(2026, 3, 4, 5, 6, 7, 123456789, time.FixedZone("", -90*60))
	for i, c := range []struct {
		column string
		value  any
	}{
		{"boolean", false}, {"boolean", true}, {"tinyint", int64(0)}, {"bigint", int64(-1 << 63)}, {"double", 0.0}, {"real", 1.5},
		{"varchar", ""}, {"clob", "'; drop table t; -- \x00🌋"}, {"varbinary", []byte{}}, {"blob", []byte{0, 255}},
		{"decimal(30, 2)", "12345678901234567890.10"}, {"time", "23:59:58"}, {"date", time.Date(1500, 2, 3, 0, 0, 0, 0, time.UTC)},
		{"timestamp(9)", zoned}, {"timestamp(9)", time.Unix(-2, 5e8)}, {"timestamp(9) with time zone", zoned},
	} {
		db.exec(t, fmt.Sprintf("create table t%d(id int, v %s)", i, c.column))
		db.exec(t, fmt.Sprintf("insert into t%d values (1, ?), (2, ?)", i), c.value, nil)
		equal(t, db.one(t, fmt.Sprintf("select v from t%d where id = 1", i)), c.value)
		equal(t, db.one(t, fmt.Sprintf("select v from t%d where id = 2", i)), nil)
	}
	equal(t, db.one(t, "select timestamp '2026-01-02 03:04:05'"), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC))
	equal(t, db.one(t, "select v from t15 where id = 1").(time.Time).Format(time.RFC3339), "2026-03-04T05:06:07-01:30")
	decimal, err := db.vm.NewObject(t.Context(), "java.math.BigDecimal", "0.10")
	check(t, err)
	equal(t, db.one(t, "select cast(? as decimal(3, 2)) * 3", decimal), "0.30")
}

func testColumns(t *testing.T, db database) {
	db.exec(t, "create table t(id bigint auto_increment primary key, name varchar(20), price decimal(8, 2) not null)")
	result := db.exec(t, " Insert into t(name, price) values (?, ?), (?, ?)", "a", 1, "b", "2.5")
	id, err := result.LastInsertId()
	check(t, err)
	count, _ := result.RowsAffected()
	equal(t, []int64{id, count}, []int64{2, 2})
	if _, err := db.exec(t, "delete from t where id = 1").LastInsertId(); err == nil {
		t.Error("a delete has a key")
	}
	rows, err := db.Query("select id, name as label, price from t")
	check(t, err)
	defer rows.Close()
	types, err := rows.ColumnTypes()
	check(t, err)
	var got []string
	for _, c := range types {
		nullable, _ := c.Nullable()
		length, _ := c.Length()
		precision, scale, _ := c.DecimalSize()
		got = append(got, fmt.Sprint(c.Name(), " ", c.DatabaseTypeName(), " ", c.ScanType(), nullable, length, precision, scale))
	}
	equal(t, got, []string{"ID BIGINT int64 false 0 0 0", "LABEL CHARACTER VARYING sql.NullString true 20 0 0", "PRICE DECIMAL string false 0 8 2"})
}

func testTransactions(t *testing.T, db database) {
	db.exec(t, "create table t(n int)")
	for _, end := range []func(*sql.Tx) error{(*sql.Tx).Rollback, (*sql.Tx).Commit} {
		tx, err := db.Begin()
		check(t, err)
		_, err = tx.Exec("insert into t values (1)")
		check(t, err)
		equal(t, db.one(t, "select count(*) from t"), int64(0))
		check(t, end(tx))
	}
	equal(t, db.one(t, "select count(*) from t"), int64(1))

	db.SetMaxOpenConns(1)
	const level = "select isolation_level from information_schema.sessions where session_id = session_id()"
	tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
	check(t, err)
	var during string
	check(t, tx.QueryRow(level).Scan(&during))
	check(t, tx.Commit())
	equal(t, []any{during, db.one(t, level), db.one(t, "select autocommit()")}, []any{"SERIALIZABLE", "READ COMMITTED", true})
	if _, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelLinearizable}); err == nil {
		t.Error("an unknown level is accepted")
	}
}

func testErrors(t *testing.T, db database) {
	db.exec(t, "create table t(n int primary key)")
	_, err := db.Exec("insert into t values (?), (?)", 1, 1)
	if failure, ok := errors.AsType[*jdbc.Error](err); !ok || failure.State != "23505" || failure.Code != 23505 {
		t.Errorf("a duplicate key gives %v", err)
	}
	_, missing := db.Exec("insert into t values (?)")
	_, withName := db.Exec("insert into t values (?)", sql.Named("n", 1))
	for want, err := range map[string]error{"is not set": missing, "question marks": withName,
		"No suitable driver": sql.OpenDB(jdbc.Connector(db.vm, "jdbc:none:", nil)).Ping()} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not say %q", err, want)
		}
	}
}

func testBatches(t *testing.T, db database) {
	db.exec(t, "create alias see deterministic for 'Functions.see'")
	rows, err := db.Query("select see(x), 1 / (1000 - x) from system_range(1, 2000)")
	check(t, err)
	defer rows.Close()
	var n, last, ignored int64
	for ; rows.Next(); n++ {
		check(t, rows.Scan(&last, &ignored))
		if n == 0 {
			seen, err := db.vm.StaticField(t.Context(), "Functions", "seen")
			if check(t, err); seen.(int32) < 2 || seen.(int32) > 100 {
				t.Errorf("%d rows were fetched for the first", seen)
			}
		}
	}
	equal(t, []int64{n, last}, []int64{999, 999}) // every row before the failure
	if failure, ok := errors.AsType[*jdbc.Error](rows.Err()); !ok || failure.State != "22012" {
		t.Errorf("a division by zero gives %v", rows.Err())
	}
}

func testParallel(t *testing.T, db database) {
	db.exec(t, "create table t(n int)")
	insert, err := db.Prepare("insert into t values (?)")
	check(t, err)
	defer insert.Close()
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for n := range 50 {
				if _, err := insert.Exec(n); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	equal(t, db.one(t, "select sum(n) from t"), int64(4*49*50/2))
}

func testCancellation(t *testing.T, db database) {
	db.exec(t, "create alias begun for 'Functions.start'; create alias hang for 'Functions.hang'")
	for _, c := range []struct {
		query  string
		forced bool
	}{{"select sum(begun(x)) from system_range(1, 1000000000000)", false}, {"select hang()", true}} {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer cancel()
			if _, err := db.vm.CallStatic(t.Context(), "Functions", "awaitStart"); err != nil {
				t.Error(err)
			}
		}()
		if err := db.QueryRowContext(ctx, c.query).Scan(new(any)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s ended with %v", c.query, err)
		}
		equal(t, db.vm.Tainted(), c.forced)
		equal(t, db.one(t, "select 1"), int64(1))
	}
}
