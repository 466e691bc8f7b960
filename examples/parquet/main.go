// Command parquet prints the rows of a Parquet file with Apache's Java library, whose Snappy and Zstandard are written in C.
// It fetches the jars from Maven Central, and needs no C compiler.
//
//	CGO_ENABLED=0 go run ./examples/parquet examples/parquet/volcanoes.parquet
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/maven"
	"github.com/bromovm/bromo/native"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: parquet file.parquet")
	}
	ctx := context.Background()
	jars, err := fetch(ctx)
	if err == nil {
		err = run(ctx, bromo.Config{ClassPath: jars}, os.Args[1], os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func fetch(ctx context.Context) ([]string, error) {
	resolver, err := maven.Open(maven.Options{})
	if err != nil {
		return nil, err
	}
	artifacts, err := resolver.Resolve(ctx, "org.apache.parquet:parquet-avro:1.18.2",
		"org.apache.hadoop:hadoop-client-api:3.5.0", "org.apache.hadoop:hadoop-client-runtime:3.5.0")
	return maven.ClassPath(artifacts), err
}

func run(ctx context.Context, cfg bromo.Config, name string, out io.Writer) error {
	cfg.Native = native.Code()
	cfg.Options = append(cfg.Options, "--enable-native-access=ALL-UNNAMED")
	vm, err := bromo.New(ctx, cfg)
	if err != nil {
		return err
	}
	defer vm.Close()

	reader, err := open(ctx, vm, name)
	if err != nil {
		return err
	}
	for {
		row, err := reader.Call(ctx, "read")
		if err != nil {
			return err
		}
		if row == nil {
			_, err := reader.Call(ctx, "close")
			return err
		}
		fmt.Fprintln(out, row)
	}
}

func open(ctx context.Context, vm *bromo.VM, name string) (*bromo.Object, error) {
	path, err := vm.CallStatic(ctx, "java.nio.file.Path", "of", name)
	if err != nil {
		return nil, err
	}
	file, err := vm.NewObject(ctx, "org.apache.parquet.io.LocalInputFile", path)
	if err != nil {
		return nil, err
	}
	reader, err := vm.CallStatic(ctx, "org.apache.parquet.avro.AvroParquetReader", "genericRecordReader", file)
	if err != nil {
		return nil, err
	}
	return reader.(*bromo.Object), nil
}
