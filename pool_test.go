//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func newPool(t *testing.T, size int, options ...bromo.PoolOption) *bromo.Pool {
	t.Helper()
	s := take(t, startWarm(t, bromo.Config{MaxHeap: 64 << 20}), nil)
	pool, err := bromo.NewPool(t.Context(), bromo.Config{Snapshot: s, JavaHome: javatest.Home(t), Properties: map[string]string{"java.io.tmpdir": t.TempDir()}}, size, options...)
	check(t, err)
	t.Cleanup(func() { check(t, pool.Close()) })
	return pool
}

func TestPoolReplacesSpoiltVMs(t *testing.T) {
	pool := newPool(t, 1, bromo.ReuseVMs())
	next := func() (n any) {
		check(t, pool.Do(t.Context(), func(vm *bromo.VM) error {
			n = static(t, vm, "Warm", "next")
			return nil
		}))
		return n
	}
	equal(t, next(), int32(1))
	threw(t, pool.Do(t.Context(), func(vm *bromo.VM) error { return errOf(vm.CallStatic(t.Context(), "Warm", "read")) }), "java.lang.NullPointerException")
	equal(t, next(), int32(2))

	for name, spoil := range map[string]func(*bromo.VM) error{
		"exit":      func(vm *bromo.VM) error { return errOf(vm.CallStatic(t.Context(), "java.lang.System", "exit", 1)) },
		"full heap": func(vm *bromo.VM) error { return errOf(vm.CallStatic(t.Context(), "Warm", "survivesExhaustion")) },
		"direct memory": func(vm *bromo.VM) error {
			return errOf(vm.CallStatic(t.Context(), "java.nio.ByteBuffer", "allocateDirect", 1<<30))
		},
		"close": (*bromo.VM).Close,
		"panic": func(*bromo.VM) error { panic("in the caller") },
		"cancel": func(vm *bromo.VM) error {
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			return errOf(vm.CallStatic(ctx, "Warm", "spin"))
		},
	} {
		func() {
			defer func() { _ = recover() }()
			_ = pool.Do(t.Context(), spoil)
		}()
		if n := next(); n != int32(1) {
			t.Errorf("after %s the VM was kept, and counts %d", name, n)
		}
	}
}

func TestPoolLendsEachVMToOneCaller(t *testing.T) {
	const size, callers, turns = 3, 8, 20
	pool := newPool(t, size, bromo.ReuseVMs())
	var counts sync.Map
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for range turns {
				if err := pool.Do(t.Context(), func(vm *bromo.VM) error {
					first, second := static(t, vm, "Warm", "next").(int32), static(t, vm, "Warm", "next").(int32)
					equal(t, second, first+1)
					counts.Store(vm, second)
					return nil
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	vms, total := 0, int32(0)
	for _, count := range counts.Range {
		vms, total = vms+1, total+count.(int32)
	}
	if vms > size || total != 2*callers*turns {
		t.Errorf("%d VMs counted to %d in all", vms, total)
	}
}

func TestPoolWaitEndsWithContextOrClose(t *testing.T) {
	pool := newPool(t, 1)
	unreached := func(*bromo.VM) error { panic("the pool lent a VM twice") }
	check(t, pool.Do(t.Context(), func(vm *bromo.VM) error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		is(t, pool.Do(ctx, unreached), context.DeadlineExceeded)
		check(t, pool.Close())
		is(t, pool.Do(t.Context(), unreached), bromo.ErrClosed)
		is(t, errOf(vm.CallStatic(t.Context(), "Warm", "next")), bromo.ErrClosed)
		return nil
	}))
	is(t, pool.Do(t.Context(), unreached), bromo.ErrClosed)
	failsWith(t, errOf(bromo.NewPool(t.Context(), bromo.Config{}, 0)), "0 VMs")
}

func TestPoolLendsPristineVMs(t *testing.T) {
	for _, size := range []int{1, 3} {
		pool := newPool(t, size)
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				for range 5 {
					is(t, pool.Do(t.Context(), func(vm *bromo.VM) error {
						equal(t, static(t, vm, "Warm", "next"), int32(1))
						return nil
					}), nil)
				}
			})
		}
		all.Wait()
	}
}

func TestPoolLeavesNoTemporaryFile(t *testing.T) {
	origin, shared := startWarm(t, bromo.Config{Properties: map[string]string{"java.io.tmpdir": t.TempDir()}}), t.TempDir()
	static(t, origin, "Warm", "temporaryFiles")
	cfg := bromo.Config{Snapshot: take(t, origin, nil), JavaHome: javatest.Home(t), Properties: map[string]string{"java.io.tmpdir": shared}}
	pool, err := bromo.NewPool(t.Context(), cfg, 1)
	check(t, err)
	var paths []string
	check(t, pool.Do(t.Context(), func(vm *bromo.VM) error {
		paths = as[[]string](t, static(t, vm, "Warm", "temporaryFiles"))
		return nil
	}))
	for _, path := range paths {
		equal(t, filepath.Dir(filepath.Dir(path)), shared)
		is(t, errOf(os.Stat(path)), fs.ErrNotExist)
	}
	check(t, pool.Close())
	left, err := os.ReadDir(shared)
	check(t, err)
	equal(t, len(left), 0)
}
