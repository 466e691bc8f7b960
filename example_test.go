//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

// orExit keeps the examples short.
func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	ctx := context.Background()
	vm, err := bromo.New(ctx, bromo.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer vm.Close()

	fmt.Println(vm.CallStatic(ctx, "java.lang.Math", "addExact", 5, 8))
	fmt.Println(vm.NewObject(ctx, "java.util.TreeSet", []string{"Semeru", "Bromo"}))
	// Output:
	// 13 <nil>
	// [Bromo, Semeru] <nil>
}

func ExampleException() {
	ctx := context.Background()
	vm := orExit(bromo.New(ctx, bromo.Config{}))
	defer vm.Close()

	_, err := vm.CallStatic(ctx, "java.lang.Integer", "parseInt", "many")
	if exception, ok := errors.AsType[*bromo.Exception](err); ok {
		fmt.Println(exception.Class)
	}
	// Output: java.lang.NumberFormatException
}

func ExampleFunc2() {
	ctx := context.Background()
	vm := orExit(bromo.New(ctx, bromo.Config{}))
	defer vm.Close()

	repeat := orExit(bromo.Func2[string, int32, string](ctx, vm, "java.lang.String", "repeat"))
	fmt.Println(repeat(ctx, "ab", 3))
	// Output: ababab <nil>
}

func ExampleTo() {
	ctx := context.Background()
	vm := orExit(bromo.New(ctx, bromo.Config{}))
	defer vm.Close()

	fmt.Println(bromo.To[time.Duration](ctx)(vm.CallStatic(ctx, "java.time.Duration", "parse", "PT90M")))
	// Output: 1h30m0s <nil>
}

func ExampleAll() {
	ctx := context.Background()
	vm := orExit(bromo.New(ctx, bromo.Config{}))
	defer vm.Close()

	words := orExit(vm.NewObject(ctx, "java.util.Scanner", "sea of sand"))
	for word, err := range bromo.All[string](ctx, words) {
		fmt.Println(word, err)
	}
	// Output:
	// sea <nil>
	// of <nil>
	// sand <nil>
}

func ExampleAwait() {
	ctx := context.Background()
	vm := orExit(bromo.New(ctx, bromo.Config{}))
	defer vm.Close()

	future := orExit(vm.CallStatic(ctx, "java.util.concurrent.CompletableFuture", "supplyAsync", func() int { return 2329 }))
	fmt.Println(bromo.Await[int](ctx, future.(*bromo.Object)))
	// Output: 2329 <nil>
}

func ExampleVM_Extend() {
	ctx := context.Background()
	vm := orExit(bromo.New(ctx, bromo.Config{}))
	defer vm.Close()

	handler := orExit(vm.Extend(ctx, "org.xml.sax.helpers.DefaultHandler", map[string]any{
		"startElement": func(_, _, name string, _ *bromo.Object) { fmt.Println(name) },
	}))
	factory := orExit(vm.CallStatic(ctx, "javax.xml.parsers.SAXParserFactory", "newInstance")).(*bromo.Object)
	parser := orExit(factory.Call(ctx, "newSAXParser")).(*bromo.Object)
	orExit(parser.Call(ctx, "parse", strings.NewReader("<island><volcano/></island>"), handler))
	// Output:
	// island
	// volcano
}

func ExampleVM_CallStatic_timeout() {
	vm := orExit(bromo.New(context.Background(), bromo.Config{}))
	defer vm.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
	defer cancel()
	_, err := vm.CallStatic(ctx, "java.lang.Thread", "sleep", time.Hour)
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

func ExamplePool() {
	ctx := context.Background()
	vm := orExit(bromo.New(ctx, bromo.Config{}))
	defer vm.Close()
	counter := orExit(vm.NewObject(ctx, "java.util.concurrent.atomic.AtomicInteger", 41))
	snapshot := orExit(vm.Snapshot(ctx, map[string]*bromo.Object{"counter": counter}))
	defer snapshot.Close()

	pool := orExit(bromo.NewPool(ctx, bromo.Config{Snapshot: snapshot}, 1))
	defer pool.Close()
	for range 2 {
		err := pool.Do(ctx, func(vm *bromo.VM) error {
			n, err := orExit(vm.Saved(ctx, "counter")).Call(ctx, "incrementAndGet")
			fmt.Println(n) // each caller starts from the snapshot
			return err
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// 42
	// 42
}
