//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"context"
	"testing"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// BenchmarkCall is for profiling. The comparison with JNI is in benchmarks/calls.
func BenchmarkCall(b *testing.B) {
	ctx, vm := b.Context(), start(b, bromo.Config{})
	add, err := bromo.Func2[int32, int32, int32](ctx, vm, "java.lang.Math", "addExact")
	check(b, err)
	size, err := bromo.Func1[*bromo.Object, int](ctx, vm, "java.util.List", "size")
	check(b, err)
	list := construct(b, vm, "java.util.ArrayList")
	check(b, vm.RegisterNative(ctx, "Fixture", "down", func(n int32) int32 { return n }))
	for _, c := range []struct {
		name string
		call func(context.Context) error
	}{
		{"prepared", func(ctx context.Context) error { return errOf(add(ctx, 5, 8)) }},
		{"prepared method", func(ctx context.Context) error { return errOf(size(ctx, list)) }},
		{"by name", func(ctx context.Context) error { return errOf(vm.CallStatic(ctx, "java.lang.Math", "addExact", 5, 8)) }},
		{"object result", func(ctx context.Context) error { return errOf(list.Call(ctx, "iterator")) }},
		{"callback", func(ctx context.Context) error { return errOf(vm.CallStatic(ctx, "Fixture", "down", 1)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := c.call(ctx); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkNewFromSnapshot(b *testing.B) {
	origin := start(b, bromo.Config{})
	static(b, origin, "java.lang.String", "format", "%d", 5)
	cfg := bromo.Config{Snapshot: take(b, origin, nil), JavaHome: javatest.Home(b)}
	b.ReportAllocs()
	for b.Loop() {
		vm, err := bromo.New(b.Context(), cfg)
		check(b, err)
		static(b, vm, "java.lang.String", "format", "%d", 5)
		check(b, vm.Close())
	}
}
