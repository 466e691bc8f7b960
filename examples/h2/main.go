// Command h2 uses the H2 database, which is written in Java, through database/sql.
//
//	go run ./examples/h2 /usr/share/java/h2.jar
package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/jdbc"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: h2 path/to/h2.jar")
	}
	if err := run(context.Background(), bromo.Config{ClassPath: os.Args[1:]}, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, cfg bromo.Config, out io.Writer) error {
	vm, err := bromo.New(ctx, cfg)
	if err != nil {
		return err
	}
	defer vm.Close()
	db := sql.OpenDB(jdbc.Connector(vm, "jdbc:h2:mem:java", nil))
	defer db.Close()

	if _, err := db.ExecContext(ctx, "create table volcano(name varchar primary key, metres int)"); err != nil {
		return err
	}
	for name, metres := range map[string]int{"Bromo": 2329, "Merapi": 2910, "Semeru": 3676} {
		if _, err := db.ExecContext(ctx, "insert into volcano values (?, ?)", name, metres); err != nil {
			return err
		}
	}
	rows, err := db.QueryContext(ctx, "select name, metres from volcano where metres < ? order by metres", 3000)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		var metres int
		if err := rows.Scan(&name, &metres); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s: %d m\n", name, metres)
	}
	return rows.Err()
}
